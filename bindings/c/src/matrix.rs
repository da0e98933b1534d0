//! The caller's matrices.

use crate::data::Data;
use crate::error::{Result, ensure};
use crate::pointers::{area, array, read};
use core::ffi::{c_int, c_void};
use proxfit::Indices;

#[repr(C)]
pub enum Layout {
    RowMajor = 0,
    ColumnMajor = 1,
    Csr = 2,
    Csc = 3,
    /// The same four, with values that are floats.
    RowMajorF32 = 4,
    ColumnMajorF32 = 5,
    CsrF32 = 6,
    CscF32 = 7,
}

/// A view of your examples (rows) by features (columns). Leave the fields that you do not use at 0:
///
///     proxfit_matrix x = {.rows = 4, .columns = 2, .values = values, .count = 8};
#[repr(C)]
pub struct Matrix {
    /// A proxfit_layout.
    pub layout: c_int,
    pub rows: usize,
    pub columns: usize,
    /// Doubles, or floats under an F32 layout.
    pub values: *const c_void,
    /// The length of `values`, and of a sparse matrix's indices.
    pub count: usize,
    /// Dense: the step from one row (ROW_MAJOR) or column to the next, if they are not packed.
    pub stride: usize,
    /// Sparse: row (CSR) or column i has the entries from starts[i] up to starts[i + 1]. Their
    /// indices may be in any order, and repeats add up. Give each array in one of the two widths.
    /// Other entries are not read, so `starts + i` and fewer rows give a block of a CSR matrix.
    pub starts32: *const i32,
    pub indices32: *const i32,
    pub starts64: *const i64,
    pub indices64: *const i64,
    /// In place of all the above: the examples of a data handle, which need no second check.
    pub data: *const Data,
}

unsafe fn indices<'a>(
    name: &str,
    narrow: *const i32,
    wide: *const i64,
    count: usize,
) -> Result<Indices<'a>> {
    let one = narrow.is_null() || wide.is_null();
    ensure!(one, PROXFIT_ERROR_INPUT, "{name} is given in both widths");
    Ok(unsafe {
        if wide.is_null() {
            array(name, narrow, count)?.into()
        } else {
            array(name, wide, count)?.into()
        }
    })
}

/// The checked matrix behind the argument `x`.
pub(crate) unsafe fn matrix<'a>(x: *const Matrix) -> Result<proxfit::Matrix<'a>> {
    let x = unsafe { read("x", x) }?;
    let Matrix { layout, rows, columns, stride, count, .. } = *x;
    if !x.data.is_null() {
        let alone = (rows, columns, count) == (0, 0, 0);
        ensure!(alone, PROXFIT_ERROR_INPUT, "x has both a data handle and a shape of its own");
        return Ok(unsafe { read("x->data", x.data) }?.x);
    }
    // The limits on the shape come first, since it gives the length of `starts`.
    area("x", rows, columns)?;
    proxfit::Matrix::row_major(rows, 0, &[])?;
    proxfit::Matrix::row_major(0, columns, &[])?;
    let is_single = (Layout::RowMajorF32 as c_int..=Layout::CscF32 as c_int).contains(&layout);
    let shape = if is_single { layout - Layout::RowMajorF32 as c_int } else { layout };
    let is = |known: Layout| shape == known as c_int;
    // Calls the core's constructor for the precision, with the values last.
    macro_rules! view {
        ($double:ident or $single:ident: $($argument:expr),+) => {
            match is_single {
                true => proxfit::Matrix::$single($($argument),+, unsafe { array("x->values", x.values.cast(), count) }?),
                false => proxfit::Matrix::$double($($argument),+, unsafe { array("x->values", x.values.cast(), count) }?),
            }
        };
    }

    if is(Layout::Csr) || is(Layout::Csc) {
        ensure!(stride == 0, PROXFIT_ERROR_INPUT, "x is sparse, so its stride must be 0");
        let lines = if is(Layout::Csr) { rows } else { columns };
        let starts =
            unsafe { indices("x->starts", x.starts32, x.starts64, lines.saturating_add(1)) }?;
        let indices = unsafe { indices("x->indices", x.indices32, x.indices64, count) }?;
        return Ok(match is(Layout::Csr) {
            true => view!(csr or csr_f32: rows, columns, starts, indices),
            false => view!(csc or csc_f32: rows, columns, starts, indices),
        }?);
    }
    let by_row = is(Layout::RowMajor);
    ensure!(
        by_row || is(Layout::ColumnMajor),
        PROXFIT_ERROR_OPTION,
        "x->layout is {layout}, which is no proxfit_layout"
    );
    let unused = [x.starts32, x.indices32, x.starts64.cast(), x.indices64.cast()];
    ensure!(
        unused.iter().all(|pointer| pointer.is_null()),
        PROXFIT_ERROR_INPUT,
        "x has starts or indices, but its layout is dense"
    );
    let line = if by_row { columns } else { rows };
    ensure!(
        stride == 0 || stride >= line,
        PROXFIT_ERROR_INPUT,
        "x->stride is {stride}; it must be 0, or at least {line}"
    );
    Ok(match (by_row, stride) {
        (true, 0) => view!(row_major or row_major_f32: rows, columns),
        (false, 0) => view!(column_major or column_major_f32: rows, columns),
        (true, _) => view!(strided or strided_f32: rows, columns, stride, 1),
        (false, _) => view!(strided or strided_f32: rows, columns, 1, stride),
    }?)
}
