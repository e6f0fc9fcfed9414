//! The whole-program optimiser and code generator.
