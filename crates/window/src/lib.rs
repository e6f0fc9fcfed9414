//! The window that shows the screen and takes the keys.
