//! The peak memory of a child process, which is what Linux last said of it.

use std::process::{Child, ExitStatus};
use std::time::Duration;
use std::{fs, thread};

/// Waits for the child, and gives its peak in megabytes.
pub fn wait(child: &mut Child) -> (ExitStatus, f64) {
    let mut peak = f64::NAN;
    loop {
        if let Some(status) = child.try_wait().unwrap() {
            return (status, peak);
        }
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
        peak = kilobytes.map_or(peak, |it| it.parse::<f64>().unwrap() / 1024.0);
        thread::sleep(Duration::from_micros(200));
    }
}
