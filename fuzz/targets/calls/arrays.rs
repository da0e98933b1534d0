//! Arguments that are mostly right. Whatever else they are, each array is as long as its count.

use crate::choices::Choices;
use proxfit_c::matrix::Matrix;
use std::any::Any;
use std::ptr::null;

pub struct Arrays<'a> {
    pub choices: Choices<'a>,
    /// Data handles borrow these.
    kept: Vec<Box<dyn Any>>,
}

impl<'a> Arrays<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { choices: Choices(bytes), kept: Vec::new() }
    }

    pub fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let start = items.as_ptr();
        self.kept.push(Box::new(items));
        if self.choices.rarely(64) { null() } else { start }
    }

    pub fn count(&mut self, right: usize) -> usize {
        if self.choices.rarely(32) { self.choices.below(40) } else { right.min(400) }
    }

    pub fn integer(&mut self, right: usize) -> i32 {
        if self.choices.rarely(64) { (self.choices.byte() as i8).into() } else { right as i32 }
    }

    pub fn choice(&mut self, count: usize) -> i32 {
        let right = self.choices.below(count.max(1));
        self.integer(right)
    }

    pub fn numbers(&mut self, right: usize) -> (*const f64, usize) {
        let count = self.count(right);
        let values = self.choices.list(count, Choices::double);
        (self.keep(values), count)
    }

    /// 0, 1, ... `period − 1`, and again from 0.
    pub fn cycle(&mut self, right: usize, period: usize) -> (*const i32, usize) {
        let count = self.count(right);
        let values = (0..count).map(|at| self.integer(at % period.max(1))).collect();
        (self.keep(values), count)
    }

    /// Where the labels of each of so many rows begin, and how many labels there are.
    pub fn starts_of_sets(&mut self, rows: usize) -> (*const usize, usize) {
        let mut starts = vec![self.count(0)];
        for row in 0..rows {
            let end = starts[row] + self.choices.pick(&[1, 0, 2]);
            starts.push(self.count(end));
        }
        let total = starts[rows];
        (self.keep(starts), total)
    }

    /// The columns of W. Two classes have two if they are multi-label, which a data handle does not tell.
    pub fn columns(&mut self, classes: usize) -> usize {
        if classes == 2 && !self.choices.rarely(3) { 1 } else { classes }
    }

    pub fn matrix(&mut self, rows: usize, columns: usize) -> Matrix {
        // SAFETY: every field is a number or a pointer.
        let mut x: Matrix = unsafe { std::mem::zeroed() };
        (x.layout, x.rows, x.columns) = (self.choice(8), self.count(rows), self.count(columns));
        let (values, count) = self.numbers(x.rows * x.columns);
        (x.values, x.count) = (values.cast(), count);
        x.stride = self.count(0);
        let (lines, across) = match x.layout % 4 {
            2 => (x.rows, x.columns),
            3 => (x.columns, x.rows),
            _ => return x,
        };
        let starts = Vec::from_iter((0..=lines).map(|line| self.integer(line * across)));
        let indices = Vec::from_iter((0..x.count).map(|_| self.choice(across)));
        if self.choices.flag() {
            let widen = |narrow: Vec<i32>| narrow.into_iter().map(i64::from).collect();
            (x.starts64, x.indices64) = (self.keep(widen(starts)), self.keep(widen(indices)));
        } else {
            (x.starts32, x.indices32) = (self.keep(starts), self.keep(indices));
        }
        x
    }
}
