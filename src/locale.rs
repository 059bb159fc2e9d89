//! The character set of the terminal, and the widths of characters in it.
//!
//! Only the calling thread's locale is ever changed. `setlocale` would race with other threads.
#![allow(unsafe_code)]

use std::{
    env,
    ffi::{CStr, c_int},
    ptr,
    sync::LazyLock,
};

unsafe extern "C" {
    fn wcwidth(character: libc::wchar_t) -> c_int;
}

/// The characters that the terminal can be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Charset {
    Ascii,
    Unicode,
}

impl Charset {
    /// That of the locale in force.
    pub fn current() -> Self {
        // SAFETY: `nl_langinfo` always returns a C string, and we are done with it at once.
        let codeset = unsafe { CStr::from_ptr(libc::nl_langinfo(libc::CODESET)) };
        if codeset == c"UTF-8" { Self::Unicode } else { Self::Ascii }
    }

    /// Puts the user's locale in force. One that is not installed, as is common over ssh, still
    /// says by its name whether the terminal speaks UTF-8.
    pub fn adopt_users() -> Self {
        if let Some(locale) = Locale::load(c"").or(UTF_8.filter(|_| names_utf_8())) {
            locale.activate();
        }
        Self::current()
    }
}

/// The columns that ncurses gives a character in UTF-8, or `None` if it will not draw it.
pub fn columns(character: char) -> Option<usize> {
    let previous = UTF_8.map(Locale::activate);
    // SAFETY: `wcwidth` takes any number.
    let columns = unsafe { wcwidth(character as libc::wchar_t) };
    if let Some(previous) = previous {
        previous.activate();
    }
    columns.try_into().ok()
}

static UTF_8: LazyLock<Option<Locale>> = LazyLock::new(|| Locale::load(c"C.UTF-8"));

fn names_utf_8() -> bool {
    let mut names = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().filter_map(|it| env::var(it).ok());
    let name = names.find(|name| !name.is_empty()).unwrap_or_default();
    name.to_lowercase().replace('-', "").contains("utf8")
}

/// A handle on a locale, which is never freed.
#[derive(Clone, Copy)]
struct Locale(libc::locale_t);

// SAFETY: a locale does not change once it is loaded, and any thread may use it.
unsafe impl Send for Locale {}
// SAFETY: as above.
unsafe impl Sync for Locale {}

impl Locale {
    /// The empty name stands for the one in the environment.
    fn load(name: &CStr) -> Option<Self> {
        // SAFETY: the name is a C string, and a null base asks for a new locale.
        let handle =
            unsafe { libc::newlocale(libc::LC_CTYPE_MASK, name.as_ptr(), ptr::null_mut()) };
        (!handle.is_null()).then_some(Self(handle))
    }

    /// Makes it this thread's locale, and returns the one that was.
    fn activate(self) -> Self {
        // SAFETY: the handle came from `newlocale` or `uselocale`, and has not been freed.
        Self(unsafe { libc::uselocale(self.0) })
    }
}
