//! The entry points of libmap.a, under the names that a C++ compiler gives `Map`'s methods.
//!
//! Each takes `this`, which must be null or point to a C++ `Map`.
#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_char, c_int, c_uint, c_void},
    panic::{AssertUnwindSafe, catch_unwind},
    slice,
    sync::{Mutex, MutexGuard, PoisonError, atomic::AtomicU8},
};

use super::{Map, MapAccess, MapError, open_screen};
use crate::{
    grid::Size,
    term::{Caller, HeldSignals, releasing_if_exiting},
    ui::Charset,
};

/// The first 16 of the 40 bytes of a C++ `Map`; see `Screen.h`. The rest are never touched.
#[repr(C)]
#[derive(Clone, Copy)]
struct Object {
    /// Not a pointer, so that a copied, destroyed or unconstructed object leads nowhere harmful.
    id: Id,
    /// The course's headers let a `Map` be copied. Only the original closes it.
    original: *const Object,
}

/// Names an open `Map`. None has the id 0.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq)]
struct Id(u64);

struct OpenMaps {
    last_id: u64,
    maps: Vec<OpenMap>,
}

struct OpenMap {
    id: Id,
    map: Map<'static>,
    board: Board,
}

/// The program's cells. It may unmap them between calls, so no reference to them is kept.
#[derive(Clone, Copy)]
struct Board {
    start: *const u8,
    size: Size,
}

impl Board {
    /// # Safety
    ///
    /// The cells are mapped until `read` returns.
    unsafe fn lend<T>(self, read: impl FnOnce(&[AtomicU8]) -> T) -> T {
        // SAFETY: the caller vouches for the bytes, and `AtomicU8` has the layout of `u8`.
        read(unsafe { slice::from_raw_parts(self.start.cast(), self.size.area()) })
    }
}

// SAFETY: a `Board` is not tied to a thread, and each `Map` was opened for `Caller::any_thread`.
unsafe impl Send for OpenMaps {}

/// Locked only with signals held and never during a wait, so a handler always finds it free.
fn open_maps() -> MutexGuard<'static, OpenMaps> {
    static OPEN: Mutex<OpenMaps> = Mutex::new(OpenMaps { last_id: 0, maps: Vec::new() });
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl MapAccess for Id {
    fn with<T>(&mut self, step: impl FnOnce(&mut Map) -> T) -> Option<T> {
        open_maps().maps.iter_mut().find(|open| open.id == *self).map(|open| step(&mut open.map))
    }
}

/// Runs a method with the program's signal handlers held back, and lets no panic out.
fn enter<T>(this: Option<Object>, method: impl FnOnce(Id) -> Option<T>) -> Option<T> {
    let id = this.map_or(Id(0), |object| object.id);
    guarded(|| method(id))?
}

fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    let _held = HeldSignals::new();
    releasing_if_exiting(open_maps, || catch_unwind(AssertUnwindSafe(work)).ok())
}

/// Fills a `std::string`. The shim allocates in here, so that it too runs with signals held.
#[repr(C)]
struct StringSink {
    string: *mut c_void,
    assign: extern "C" fn(string: *mut c_void, text: *const u8, length: usize),
}

impl StringSink {
    fn fill(&self, text: &str) {
        (self.assign)(self.string, text.as_ptr(), text.len());
    }
}

/// The constructor. On failure it fills `error`, which the shim throws.
#[unsafe(no_mangle)]
unsafe extern "C" fn libmap_open(
    this: *mut Object,
    board: *const u8,
    height: c_int,
    width: c_int,
    error: StringSink,
) -> bool {
    let construct = || {
        let mut open = open_maps();
        // SAFETY: the caller promises `height * width` cells at `board`, and we hold the lock.
        let opened = unsafe { open_map(board, height, width) };
        let (map, board) = opened.map_err(|why| error.fill(&why.to_string())).ok()?;
        open.last_id += 1;
        let id = Id(open.last_id);
        open.maps.push(OpenMap { id, map, board });
        // SAFETY: `this` is the object under construction, which is larger than an `Object`.
        unsafe { this.write(Object { id, original: this }) };
        Some(())
    };
    guarded(construct).flatten().is_some()
}

/// # Safety
///
/// `board` is null, or has `height * width` bytes that are readable during the call. The caller
/// holds [`open_maps`], and keeps the `Map` in there.
unsafe fn open_map(
    board: *const u8,
    height: c_int,
    width: c_int,
) -> Result<(Map<'static>, Board), MapError> {
    if board.is_null() || height < 1 || width < 1 {
        return Err(MapError::BadBoard);
    }
    let size = Size::new(width as usize, height as usize);
    let board = Board { start: board, size };
    // SAFETY: what is in `OpenMaps` can be reached only through its lock.
    let caller = unsafe { Caller::any_thread() };
    // The course links narrow ncurses, which cannot draw UTF-8.
    let screen = open_screen(size, Charset::Ascii, caller)?;
    // SAFETY: the caller vouches for the bytes.
    let mut map = unsafe { board.lend(|cells| Map::detached(screen, cells, size)) };
    map.show();
    Ok((map, board))
}

#[unsafe(export_name = "_ZN3Map7drawMapEv")]
unsafe extern "C" fn draw_map(this: *const Object) {
    // SAFETY: see the module's contract.
    enter(unsafe { read(this) }, |id| {
        let mut open = open_maps();
        let OpenMap { map, board, .. } = open.maps.iter_mut().find(|open| open.id == id)?;
        // SAFETY: a program that asks for its board to be drawn still has it.
        unsafe { board.lend(|cells| map.draw_cells(cells)) };
        Some(())
    });
}

#[unsafe(export_name = "_ZN3Map6getKeyEv")]
unsafe extern "C" fn get_key(this: *const Object) -> c_int {
    // SAFETY: see the module's contract.
    enter(unsafe { read(this) }, |mut id| id.await_key(None).ok()).unwrap_or(-1)
}

#[unsafe(export_name = "_ZN3Map10postNoticeEPKc")]
unsafe extern "C" fn post_notice(this: *const Object, text: *const c_char) {
    // SAFETY: text that is not null is a C string.
    let text = if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } };
    // SAFETY: see the module's contract.
    enter(unsafe { read(this) }, |mut id| {
        id.await_dismissal(&text.to_string_lossy());
        Some(())
    });
}

#[unsafe(export_name = "_ZN3Map9getPlayerEj")]
unsafe extern "C" fn get_player(this: *const Object, mask: c_uint) -> c_uint {
    // SAFETY: see the module's contract.
    enter(unsafe { read(this) }, |mut id| id.await_player(mask as u8)).unwrap_or(0).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn libmap_get_message(this: *const Object, message: StringSink) {
    // SAFETY: see the module's contract.
    enter(unsafe { read(this) }, |mut id| {
        message.fill(&id.await_message());
        Some(())
    });
}

/// `Screen::~Screen`, which the `Map` destructor that the caller's compiler writes will call.
///
/// It returns `this`, as the C++ ABI of 32-bit ARM demands. Elsewhere the result is ignored.
#[unsafe(export_name = "_ZN6ScreenD1Ev")]
unsafe extern "C" fn destroy(this: *const Object) -> *const Object {
    // SAFETY: see the module's contract.
    let original = unsafe { read(this) }.filter(|object| object.original == this);
    enter(original, |mut id| {
        id.await_farewell();
        open_maps().maps.retain(|open| open.id != id);
        Some(())
    });
    this
}

/// The same destructor, as called for a base class.
#[unsafe(export_name = "_ZN6ScreenD2Ev")]
unsafe extern "C" fn destroy_base(this: *const Object) -> *const Object {
    // SAFETY: the contract is the same.
    unsafe { destroy(this) }
}

/// A copy, not a reference: a handler may free the object while the method waits.
///
/// # Safety
///
/// `this` is null or points to a C++ `Map`.
unsafe fn read(this: *const Object) -> Option<Object> {
    // SAFETY: the caller vouches for the pointer, and any bytes make a valid `Object`.
    unsafe { this.as_ref() }.copied()
}
