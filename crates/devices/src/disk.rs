//! Open files. Each is held in memory, and stored in one piece when it is closed.

use crate::FileName;

pub const MOST_FILE_BYTES: usize = 1 << 20;
/// A folder with so many files takes no new one.
pub const MOST_FILES: usize = 256;
pub const MOST_OPEN_FILES: usize = 16;

/// Where a disk's files are. Only plain files count: no links, folders or devices.
pub trait Folder {
    fn names(&mut self) -> Vec<FileName>;

    /// At most one byte more than [`MOST_FILE_BYTES`] need be read.
    fn load(&mut self, name: &FileName) -> Option<Vec<u8>>;

    /// Whether the name is free, or that of a file which may be replaced.
    fn may_store(&mut self, name: &FileName) -> bool;

    /// Stores all of the bytes, or else changes nothing and gives false.
    fn store(&mut self, name: &FileName, bytes: &[u8]) -> bool;
}

enum OpenFile {
    Reading(std::vec::IntoIter<u8>),
    Writing(FileName, Vec<u8>),
    /// Too much has been written to it.
    Spoilt,
}

pub(crate) struct Disk {
    folder: Box<dyn Folder>,
    /// A handle is a place here, plus one.
    open: [Option<OpenFile>; MOST_OPEN_FILES],
    /// The files when they were last counted, in order.
    listing: Option<Vec<FileName>>,
}

impl Disk {
    pub fn new(folder: Box<dyn Folder>) -> Disk {
        Disk { folder, open: Default::default(), listing: None }
    }

    pub fn reset(&mut self) {
        (self.open, self.listing) = Default::default();
    }

    pub fn open(&mut self, name: &FileName) -> Option<u16> {
        let bytes = self.folder.load(name).filter(|bytes| bytes.len() <= MOST_FILE_BYTES)?;
        self.add(OpenFile::Reading(bytes.into_iter()))
    }

    pub fn create(&mut self, name: FileName) -> Option<u16> {
        self.has_room_for(&name).then(|| self.add(OpenFile::Writing(name, Vec::new())))?
    }

    fn has_room_for(&mut self, name: &FileName) -> bool {
        let names = self.folder.names();
        (names.len() < MOST_FILES || names.contains(name)) && self.folder.may_store(name)
    }

    fn add(&mut self, file: OpenFile) -> Option<u16> {
        let free = self.open.iter().position(Option::is_none)?;
        self.open[free] = Some(file);
        Some(free as u16 + 1)
    }

    fn slot(&mut self, handle: u16) -> Option<&mut Option<OpenFile>> {
        self.open.get_mut(usize::from(handle).checked_sub(1)?)
    }

    pub fn read(&mut self, handle: u16) -> Option<u8> {
        let Some(OpenFile::Reading(bytes)) = self.slot(handle)? else { return None };
        bytes.next()
    }

    pub fn write(&mut self, handle: u16, byte: u8) -> bool {
        let Some(Some(file)) = self.slot(handle) else { return false };
        let OpenFile::Writing(_, bytes) = file else { return false };
        let fits = bytes.len() < MOST_FILE_BYTES;
        if fits {
            bytes.push(byte);
        } else {
            *file = OpenFile::Spoilt;
        }
        fits
    }

    /// Tells whether the file is on the disk.
    pub fn close(&mut self, handle: u16) -> bool {
        match self.slot(handle).and_then(Option::take) {
            Some(OpenFile::Reading(_)) => true,
            Some(OpenFile::Writing(name, bytes)) => {
                self.listing = None;
                self.has_room_for(&name) && self.folder.store(&name, &bytes)
            }
            Some(OpenFile::Spoilt) | None => false,
        }
    }

    pub fn count(&mut self) -> u16 {
        self.listing = None;
        self.listing().len() as u16
    }

    /// A character of the name of the file at `index`.
    pub fn letter(&mut self, index: u16, position: u16) -> Option<u8> {
        let name = self.listing().get(usize::from(index))?;
        name.as_str().as_bytes().get(usize::from(position)).copied()
    }

    fn listing(&mut self) -> &[FileName] {
        self.listing.get_or_insert_with(|| {
            let mut names = self.folder.names();
            names.sort_by(FileName::compare);
            names.truncate(i16::MAX as usize);
            names
        })
    }
}
