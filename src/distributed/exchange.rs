//! The messages between ranks.
//!
//! Every exchange starts with a *frame*: a sum of fixed length, which holds a few control fields and any
//! small block. A large block follows it in pieces. Since frames all look alike, a rank that has failed can
//! answer whatever the others are waiting for, and a rank without examples can learn what follows.

use super::{AllReduce, Operation};
use crate::error::error;
use crate::reduction::Reduction;
use crate::{Error, ErrorKind, Result, memory};
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU8};

/// The control fields, each a sum over the ranks: those that have failed, that wish to stop, and that make
/// a call; the call; and a hash of it with its square, whose variance is 0 if all make the same.
const FAILED: usize = 0;
const STOPPING: usize = 1;
const CALLERS: usize = 2;
const CALL: usize = 3;
const HASH: usize = 4;
const SQUARED_HASH: usize = 5;
const CONTROL: usize = 6;
/// Room for the products of one block of a sweep.
const PAYLOAD: usize = 258;
pub(super) const FRAME: usize = CONTROL + PAYLOAD;
/// The longest message: a megabyte, which is far below MPI's limit of 2³¹ entries and loses no bandwidth.
pub(super) const PIECE: usize = 1 << 17;
/// A double holds so many bytes exactly.
const BYTES_PER_VALUE: usize = 6;

/// The states of an exchange.
const WORKING: u8 = 0;
const SOME_FAILED: u8 = 1;
const ALL_FAILED: u8 = 2;
const DRIFTED: u8 = 3;
const CUT_OFF: u8 = 4;

const KINDS: [ErrorKind; 7] = [
    ErrorKind::InvalidInput,
    ErrorKind::InvalidOption,
    ErrorKind::Unsupported,
    ErrorKind::TooLarge,
    ErrorKind::OutOfMemory,
    ErrorKind::InvalidModel,
    ErrorKind::Io,
];

/// What a frame announces. A length is that of the block that follows the frame.
#[derive(Clone, Copy, PartialEq)]
enum Call {
    Reduce(Operation, usize),
    Close,
}

impl Call {
    fn code(self) -> u64 {
        match self {
            Self::Close => 0,
            Self::Reduce(operation, length) => {
                1 + 2 * length as u64 + u64::from(operation == Operation::Max)
            }
        }
    }

    fn of_code(code: u64) -> Self {
        let Some(code) = code.checked_sub(1) else { return Self::Close };
        Self::Reduce([Operation::Sum, Operation::Max][(code % 2) as usize], (code / 2) as usize)
    }
}

/// One stretch of work by some or all of the ranks. It ends with [`Self::close`] on those, and the others
/// [listen](Self::listen).
pub(super) struct Exchange<'a> {
    link: AssertUnwindSafe<&'a dyn AllReduce>,
    /// Among the ranks that work.
    place: usize,
    ranks: usize,
    state: AtomicU8,
    wishes_to_stop: AtomicBool,
    has_stopped: AtomicBool,
}

impl fmt::Debug for Exchange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {} of {}", self.place, self.ranks)
    }
}

impl<'a> Exchange<'a> {
    pub fn of_all(link: &'a dyn AllReduce) -> Self {
        Self::of_some(link, link.rank(), link.ranks())
    }

    pub fn of_some(link: &'a dyn AllReduce, place: usize, ranks: usize) -> Self {
        Self {
            link: AssertUnwindSafe(link),
            place,
            ranks,
            state: AtomicU8::new(WORKING),
            wishes_to_stop: AtomicBool::new(false),
            has_stopped: AtomicBool::new(false),
        }
    }

    /// All the ranks stop after the next frame.
    pub fn ask_to_stop(&self) {
        let flag = if self.is_shared() { &self.wishes_to_stop } else { &self.has_stopped };
        flag.store(true, Relaxed);
    }

    fn is_working(&self) -> bool {
        self.state.load(Relaxed) == WORKING
    }

    fn send(&self, block: &mut [f64], operation: Operation) -> bool {
        let is_sent = self.state.load(Relaxed) != CUT_OFF
            && (self.link.ranks() == 1 || self.link.all_reduce(block, operation));
        if !is_sent {
            self.state.store(CUT_OFF, Relaxed);
        }
        is_sent
    }

    /// Sends a frame, with this rank's call and the length of its whole block, if it makes one. Returns the
    /// call of all the ranks, unless the work is over.
    fn send_frame(&self, frame: &mut [f64; FRAME], call: Option<(Call, usize)>) -> Option<Call> {
        frame[STOPPING] = f64::from(self.wishes_to_stop.load(Relaxed));
        if let Some((call, length)) = call {
            let hash =
                (call.code() ^ ((length as u64) << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
            frame[CALLERS..CONTROL]
                .copy_from_slice(&[1, call.code(), hash, hash * hash].map(|v| v as f64));
        }
        if !self.send(frame, Operation::Sum) {
            return None;
        }
        let [callers, code, hash, squares] =
            [CALLERS, CALL, HASH, SQUARED_HASH].map(|at| frame[at] as u128);
        let state = match frame[FAILED] {
            failed if failed == self.ranks as f64 => ALL_FAILED,
            failed if failed > 0.0 => SOME_FAILED,
            _ if callers == 0 || callers.wrapping_mul(squares) != hash.wrapping_mul(hash) => {
                DRIFTED
            }
            _ => WORKING,
        };
        self.state.store(state, Relaxed);
        self.has_stopped.store(self.has_stopped.load(Relaxed) || frame[STOPPING] > 0.0, Relaxed);
        (state == WORKING).then(|| Call::of_code((code / callers) as u64))
    }

    fn reduce(&self, block: &mut [f64], operation: Operation) {
        if !self.is_shared() || !self.is_working() || block.is_empty() {
            return;
        }
        let (mut frame, length) = ([0.0; FRAME], block.len());
        // For a maximum each rank has a slot of its own in the frame.
        let (slots, slot) = match operation {
            Operation::Sum => (1, 0),
            Operation::Max => (self.ranks, self.place),
        };
        let fits = length <= PAYLOAD / slots;
        if fits {
            frame[CONTROL + slot * length..][..length].copy_from_slice(block);
        }
        let call = Call::Reduce(operation, if fits { 0 } else { length });
        if self.send_frame(&mut frame, Some((call, length))).is_none() {
            return;
        }
        if !fits {
            return block.chunks_mut(PIECE).for_each(|piece| _ = self.send(piece, operation));
        }
        for (at, value) in block.iter_mut().enumerate() {
            let values = frame[CONTROL + at..].iter().step_by(length).take(slots);
            *value = values.copied().reduce(f64::max).unwrap_or(*value);
        }
    }

    /// Adds nothing to each of the working ranks' exchanges, until they close. `room` holds a piece.
    pub fn listen(&self, room: &mut [f64]) -> Result<()> {
        while let Some(Call::Reduce(operation, length)) = self.send_frame(&mut [0.0; FRAME], None) {
            for start in (0..length).step_by(PIECE) {
                let piece = &mut room[..PIECE.min(length - start)];
                piece.fill(if operation == Operation::Sum { 0.0 } else { f64::NEG_INFINITY });
                self.send(piece, operation);
            }
        }
        self.verdict(None)
    }

    /// This rank's result if every rank has succeeded, and otherwise the error of the first that has not.
    pub fn close<T>(&self, own: Result<T>) -> Result<T> {
        let is_cause = self.is_working() && own.is_err();
        if self.is_working() {
            let mut frame = [0.0; FRAME];
            frame[FAILED] = f64::from(is_cause);
            self.send_frame(&mut frame, Some((Call::Close, 0)));
        }
        self.verdict(own.as_ref().err().filter(|_| is_cause)).and(own)
    }

    fn verdict(&self, cause: Option<&Error>) -> Result<()> {
        let state = self.state.load(Relaxed);
        let failure = match state {
            WORKING => return Ok(()),
            DRIFTED => return Err(drifted()),
            CUT_OFF => None,
            _ => self.share_error(cause, state == SOME_FAILED),
        };
        Err(failure.unwrap_or_else(|| Error::new(ErrorKind::Io, "the all-reduce has failed")))
    }

    /// The error of the lowest rank that has a `cause`. Nothing is allocated until all have it.
    fn share_error(&self, cause: Option<&Error>, names_rank: bool) -> Option<Error> {
        let mut lowest = [cause.map_or(f64::NEG_INFINITY, |_| -(self.link.rank() as f64))];
        self.send(&mut lowest, Operation::Max).then_some(())?;
        let (rank, mut frame) = (-lowest[0] as usize, [0.0; FRAME]);
        if let Some(cause) = cause.filter(|_| rank == self.link.rank()) {
            let text = cause.message().as_bytes();
            frame[0] = KINDS.iter().position(|&kind| kind == cause.kind()).unwrap_or(0) as f64;
            frame[1] = text.len() as f64;
            pack(text, &mut frame[2..]);
        }
        self.send(&mut frame, Operation::Sum).then_some(())?;
        let mut bytes = [0; (FRAME - 2) * BYTES_PER_VALUE];
        unpack(&frame[2..], &mut bytes);
        let bytes = &bytes[..bytes.len().min(frame[1] as usize)];
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let message: Result<String> = match names_rank {
            true => crate::error::format(format_args!("on rank {rank}: {text}")),
            false => memory::text(text),
        };
        let kind = *KINDS.get(frame[0] as usize)?;
        Some(message.map_or_else(|lack| lack, |message| Error::new(kind, message)))
    }

    /// The bytes of each working rank.
    pub fn gather(&self, own: &[u8]) -> Result<Vec<Vec<u8>>> {
        let values = |bytes: f64| (bytes as usize).div_ceil(BYTES_PER_VALUE);
        let mut lengths = memory::zeros(self.ranks)?;
        lengths[self.place] = own.len() as f64;
        self.sum(&mut lengths);
        let mut packed = memory::zeros(lengths.iter().copied().map(values).sum())?;
        pack(own, &mut packed[lengths[..self.place].iter().copied().map(values).sum()..]);
        self.sum(&mut packed);
        self.check()?;
        let (mut all, mut start) = (memory::with_capacity(self.ranks)?, 0);
        for &length in &lengths {
            let mut bytes = memory::filled(length as usize, 0)?;
            unpack(&packed[start..], &mut bytes);
            all.push(bytes);
            start += values(length);
        }
        Ok(all)
    }
}

impl Reduction for Exchange<'_> {
    fn ranks(&self) -> usize {
        self.ranks
    }

    fn place(&self) -> usize {
        self.place
    }

    fn sum(&self, block: &mut [f64]) {
        self.reduce(block, Operation::Sum);
    }

    /// A NaN counts as infinite: where it meets a number, the result could depend on the order.
    fn max(&self, block: &mut [f64]) {
        if self.is_shared() {
            block.iter_mut().filter(|value| value.is_nan()).for_each(|nan| *nan = f64::INFINITY);
            self.reduce(block, Operation::Max);
        }
    }

    fn is_stopped(&self) -> bool {
        self.has_stopped.load(Relaxed) || !self.is_working()
    }

    fn check(&self) -> Result<()> {
        self.is_working()
            .then_some(())
            .ok_or_else(|| Error::new(ErrorKind::Io, "another rank has failed"))
    }
}

pub(super) fn drifted() -> Error {
    error!(
        InvalidInput,
        "the ranks no longer agree; they must make the same calls, on processors of one kind, and the \
         all-reduce must give each of them the same bits"
    )
}

/// As many of the bytes as fit.
fn pack(bytes: &[u8], values: &mut [f64]) {
    for (value, bytes) in values.iter_mut().zip(bytes.chunks(BYTES_PER_VALUE)) {
        *value = bytes.iter().rev().fold(0, |word, &byte| (word << 8) | u64::from(byte)) as f64;
    }
}

fn unpack(values: &[f64], bytes: &mut [u8]) {
    for (&value, bytes) in values.iter().zip(bytes.chunks_mut(BYTES_PER_VALUE)) {
        bytes.copy_from_slice(&(value as u64).to_le_bytes()[..bytes.len()]);
    }
}
