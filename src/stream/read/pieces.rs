//! Reads a CSV file ahead in pieces of whole lines, which the idle threads scan.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::scan::{Layout, Scan};
use super::text::{LineSource, Lines};
use crate::stream::error::Fault;

/// A longer piece ends the reading ahead, so that a file of huge lines takes little memory.
const LONGEST_PIECE: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Piece {
    /// Empty at the file's end.
    text: Vec<u8>,
    /// Present until some thread has scanned the text.
    layout: Option<Layout>,
    scan: Scan,
    is_scanned: bool,
    /// It counts only once the lines before it are read, since a limit may come first.
    fault: Option<Fault>,
}

impl Piece {
    fn scan(&mut self) {
        if let Some(layout) = self.layout.take() {
            self.is_scanned = self.scan.read(&self.text, &layout).is_some();
        }
    }
}

/// The places of the pieces that are under way: enough to keep each thread busy.
pub(super) fn ring() -> Vec<Mutex<Piece>> {
    (0..(4 * rayon::current_num_threads()).min(16)).map(|_| Mutex::default()).collect()
}

/// The rest of a file, as scanned pieces or else line by line.
pub(super) struct Pieces<'a, 'scope, 'file> {
    file: &'a mut Lines<'file>,
    piece_bytes: usize,
    scope: &'a rayon::Scope<'scope>,
    ring: &'scope [Mutex<Piece>],
    /// How many pieces have been read from the file, and how many of them have been handed on.
    read: usize,
    taken: usize,
    reads_ahead: bool,
    /// The lines of a piece whose scan was of no use.
    current: Lines<'static>,
}

impl<'a, 'scope, 'file> Pieces<'a, 'scope, 'file> {
    pub(super) fn new(
        file: &'a mut Lines<'file>,
        piece_bytes: usize,
        scope: &'a rayon::Scope<'scope>,
        ring: &'scope [Mutex<Piece>],
    ) -> Self {
        let current = Lines::after(file.number());
        Self { file, piece_bytes, scope, ring, read: 0, taken: 0, reads_ahead: true, current }
    }

    pub(super) fn is_between_pieces(&self) -> bool {
        self.current.is_spent()
    }

    /// Starts the scans of as many pieces as there is room for.
    pub(super) fn read_ahead(&mut self, layout: impl Fn() -> Option<Layout>) {
        while self.reads_ahead && self.read - self.taken < self.ring.len() {
            self.read_piece(layout());
        }
    }

    /// Offers the next piece's text and scan to `store`, and keeps its lines unless that takes
    /// them. Returns whether there was a piece.
    pub(super) fn advance(
        &mut self,
        store: impl FnOnce(&[u8], &mut Scan) -> Result<bool, Fault>,
    ) -> Result<bool, Fault> {
        if self.taken == self.read {
            self.read_piece(None);
        }
        let mut guard = self.wait_for_next();
        let piece = &mut *guard;
        self.taken += 1;
        piece.fault.take().map_or(Ok(()), Err)?;
        let is_present = !piece.text.is_empty();
        if mem::take(&mut piece.is_scanned) && store(&piece.text, &mut piece.scan)? {
            self.current.count(piece.scan.spans.lines);
        } else {
            self.current.go_on_with(&mut piece.text);
        }
        Ok(is_present)
    }

    fn read_piece(&mut self, layout: Option<Layout>) {
        let place = self.place(self.read);
        let mut piece = lock(place);
        piece.fault = self.file.take_piece(self.piece_bytes, &mut piece.text).err();
        self.reads_ahead &= (1..=LONGEST_PIECE).contains(&piece.text.len());
        piece.layout = layout.filter(|_| self.reads_ahead);
        self.read += 1;
        if piece.layout.is_some() && rayon::current_num_threads() > 1 {
            drop(piece);
            self.scope.spawn(|_| lock(place).scan());
        }
    }

    /// Never depends on another thread's help, and scans later pieces rather than wait.
    fn wait_for_next(&self) -> MutexGuard<'scope, Piece> {
        let next = self.place(self.taken);
        let mut later = (self.taken + 1..self.read).rev().map(|number| self.place(number));
        let mut piece = loop {
            if let Ok(piece) = next.try_lock() {
                break piece;
            }
            let Some(place) = later.next() else { break lock(next) };
            if let Ok(mut piece) = place.try_lock() {
                piece.scan();
            }
        };
        piece.scan();
        piece
    }

    fn place(&self, number: usize) -> &'scope Mutex<Piece> {
        &self.ring[number % self.ring.len()]
    }
}

impl LineSource for Pieces<'_, '_, '_> {
    #[inline]
    fn next(&mut self) -> Result<Option<&[u8]>, Fault> {
        if self.is_between_pieces() {
            self.advance(|_, _| Ok(false))?;
        }
        self.current.next()
    }

    fn number(&self) -> u64 {
        self.current.number()
    }

    fn stopped_short(&self) -> bool {
        self.current.stopped_short()
    }
}

/// The scope passes a scan's panic on, so the poison can be ignored here.
fn lock(place: &Mutex<Piece>) -> MutexGuard<'_, Piece> {
    place.lock().unwrap_or_else(PoisonError::into_inner)
}
