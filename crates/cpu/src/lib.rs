//! A cycle-exact Hack computer: interpreter and JIT.
