//! The top speed of a page in Chromium, and the share of a core that it takes. It reads `/proc`.

#[cfg(target_os = "linux")]
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../../../tests/e2e/browser.rs"]
mod browser;
#[cfg(target_os = "linux")]
#[path = "../../../../tests/common/mod.rs"]
mod common;
#[cfg(target_os = "linux")]
mod measure;

fn main() {
    #[cfg(target_os = "linux")]
    measure::all();
}
