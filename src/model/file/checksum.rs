//! CRC-32 as in zlib and PNG, sixteen bytes at a step.

const STEP: usize = 16;

/// `TABLES[k][byte]` is the remainder of `byte` followed by `k` zero bytes.
static TABLES: [[u32; 256]; STEP] = {
    let mut tables = [[0; 256]; STEP];
    let mut byte = 0;
    while byte < 256 {
        let (mut remainder, mut bits) = (byte as u32, 0);
        while bits < 8 * STEP {
            remainder = (remainder >> 1) ^ ((remainder & 1) * 0xedb8_8320);
            tables[bits / 8][byte] = remainder;
            bits += 1;
        }
        byte += 1;
    }
    tables
};

pub(super) fn crc32(bytes: &[u8]) -> u32 {
    let (blocks, tail) = bytes.as_chunks::<STEP>();
    let crc = blocks.iter().fold(!0, |crc: u32, block| {
        let block = (u128::from_le_bytes(*block) ^ u128::from(crc)).to_le_bytes();
        (0..STEP).fold(0, |sum, at| sum ^ TABLES[STEP - 1 - at][usize::from(block[at])])
    });
    !tail.iter().fold(crc, |crc, &byte| (crc >> 8) ^ TABLES[0][usize::from(crc as u8 ^ byte)])
}
