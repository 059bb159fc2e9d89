//! Reading big-endian fields from a datagram, for states and for the messages of a link.

/// The bytes not yet read. Each method returns `None` if they run out.
pub struct Reader<'bytes>(pub &'bytes [u8]);

impl<'bytes> Reader<'bytes> {
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_be_bytes)
    }

    /// A length in one byte, then that many bytes.
    pub fn counted(&mut self) -> Option<&'bytes [u8]> {
        let length = usize::from(self.u8()?);
        self.0.split_off(..length)
    }

    /// Items up to the end of the datagram.
    pub fn list<T>(&mut self, read_item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.0.is_empty() {
            items.push(read_item(self)?);
        }
        Some(items)
    }
}
