//! What a chip's gates do.
//!
//! ```text
//! Design ──► Netlist ──┬─► Verilog, and the longest path
//!  (sized)   (Nands)   └─► Logic ──┬─► Simulator ──► scripts, and the search for a difference
//!                       (simpler)  ├─► SAT ────────► proofs
//!                                  └─► words ──────► formulas for the machine
//! ```

mod aig;
mod built_in;
mod design;
mod equivalence;
mod expansion;
mod logic;
mod netlist;
mod plan;
mod processor;
mod sat;
mod simulator;
mod verilog;
mod words;

pub use design::{Design, Figures, not_started};
pub use equivalence::{Comparison, Example, Judge};
pub use processor::processor;
pub use simulator::{Simulator, State};
pub use words::WordCircuit;
