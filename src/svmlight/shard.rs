//! Files that hold parts of one data set. Their labels are judged together, since a part may have one class.

use super::Data;
use crate::{Classes, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;

/// One distinct label of a shard.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShardLabel {
    /// As it is written.
    pub text: String,
    /// The line on which it first stands.
    pub line: u64,
    /// How many examples have it.
    pub examples: usize,
}

/// The examples of one file, which may be none, before their classes are known.
#[derive(Debug)]
pub struct Shard {
    /// Its labels are positions in the list below.
    pub(super) data: Data,
    pub(super) labels: Vec<ShardLabel>,
}

impl Shard {
    /// Its examples, without their labels.
    pub fn data(&self) -> &Data {
        &self.data
    }

    /// Its distinct labels.
    pub fn labels(&self) -> &[ShardLabel] {
        &self.labels
    }
}

impl Data {
    /// The examples of some shards in turn, which may be none. Each comes with the class of each of its
    /// [labels](Shard::labels), as [`Classes::from_shards`] gives them.
    #[doc(hidden)]
    pub fn join<'a>(
        shards: impl Iterator<Item = (Shard, &'a [u32])>,
        classes: Classes,
        (columns, zero_based): (usize, bool),
    ) -> Result<Self> {
        let mut all = Self { columns, classes: Some(classes), ..Self::empty(zero_based, false)? };
        for (Shard { data: mut part, .. }, positions) in shards {
            part.labels.iter_mut().for_each(|label| *label = positions[*label as usize]);
            let earlier = all.values.len();
            memory::reserve(&mut all.starts, part.rows())?;
            all.starts.extend(part.starts[1..].iter().map(|start| earlier + start));
            append(&mut all.labels, part.labels)?;
            append(&mut all.indices, part.indices)?;
            append(&mut all.values, part.values)?;
        }
        Ok(all)
    }
}

/// The first part is not copied.
fn append<T: Copy>(all: &mut Vec<T>, part: Vec<T>) -> Result<()> {
    if all.is_empty() {
        *all = part;
        return Ok(());
    }
    memory::reserve(all, part.len()).map(|()| all.extend_from_slice(&part))
}
