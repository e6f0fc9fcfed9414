//! The Jack compiler's front end.
