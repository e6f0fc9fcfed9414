//! Compiles a region or a formula, and calls it. All the project's `unsafe` is here.
#![allow(unsafe_code)]

use std::sync::Mutex;

use cranelift_codegen::ir::{AbiParam, types::I64};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITMemoryProvider, JITModule, SystemMemoryProvider};
use cranelift_module::{Module, ModuleError, default_libcall_names};
use hack_platform::{ADDRESS_MASK, ROM_WORDS};

use super::region::Region;
use super::{emit, formula};
use crate::circuit::Formula;
use crate::cpu::state::{CpuState, Ram, Registers};

/// What native code reads on entry and leaves on return.
#[repr(C)]
pub(super) struct Frame {
    /// Cycles left. The code returns soon after this goes under zero.
    pub fuel: i64,
    /// Reads of the keyboard that may still give `key`.
    pub reads_left: u64,
    pub tree_at: *const [u16; ROM_WORDS],
    pub key: u16,
    pub a: u16,
    pub d: u16,
    pub pc: u16,
}

/// Where executable memory comes from.
pub(super) type Host = fn() -> Box<dyn JITMemoryProvider + Send>;

pub(super) const SYSTEM: Host = || Box::new(SystemMemoryProvider::new());

type Entry = unsafe extern "C" fn(*mut Ram, *mut Frame);
type FormulaEntry = unsafe extern "C" fn(*mut u16);

/// Owns executable memory, and frees it when dropped. The lock only makes it `Sync`.
struct Memory(Mutex<Option<JITModule>>);

impl Drop for Memory {
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().ok().and_then(Option::take) {
            // SAFETY: the only pointer into the module is kept by the owner of this. It is
            // called only while that is borrowed, so it is not running and never will again.
            unsafe { module.free_memory() };
        }
    }
}

/// An executable function in the host's C calling convention.
struct Compiled {
    start: *const u8,
    bytes: usize,
    memory: Memory,
}

/// Compiles a function of so many `pointers` and no result, whose body `emit` writes.
fn compile(
    host: Host,
    pointers: usize,
    emit: impl FnOnce(FunctionBuilder<'_>, TargetFrontendConfig),
) -> Option<Compiled> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [
        ("opt_level", "none"),
        ("enable_pinned_reg", "true"),
        ("enable_verifier", verify),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).ok()?;
    }
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    if isa.pointer_type() != I64 {
        return None;
    }
    let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
    builder.memory_provider(host());
    let module = JITModule::new(builder);
    let mut memory = Memory(Mutex::new(Some(module)));
    let module = memory.0.get_mut().ok()?.as_mut()?;

    let mut context = module.make_context();
    context.func.signature.params.resize(pointers, AbiParam::new(I64));
    let id = module.declare_anonymous_function(&context.func.signature).ok()?;
    let mut scratch = FunctionBuilderContext::new();
    emit(FunctionBuilder::new(&mut context.func, &mut scratch), module.target_config());
    match module.define_function(id, &mut context) {
        // The running thread outlives this one, and goes on without native code.
        Err(ModuleError::Compilation(error)) if cfg!(debug_assertions) => panic!("{error:?}"),
        defined => defined.ok()?,
    }
    module.finalize_definitions().ok()?;
    let start = module.get_finalized_function(id);
    Some(Compiled { start, bytes: context.compiled_code()?.code_buffer().len(), memory })
}

/// A formula as machine code.
pub(crate) struct NativeFormula {
    entry: FormulaEntry,
    slots: usize,
    _memory: Memory,
}

impl NativeFormula {
    /// Gives nothing if the host cannot run generated code.
    pub fn compile(of: &Formula) -> Option<Self> {
        let Compiled { start, memory, .. } =
            compile(SYSTEM, 1, |builder, target| formula::function(builder, of, target))?;
        // SAFETY: the function was compiled with one pointer and no result.
        let entry = unsafe { std::mem::transmute::<*const u8, FormulaEntry>(start) };
        Some(Self { entry, slots: of.slots(), _memory: memory })
    }

    #[inline]
    pub fn run(&self, slots: &mut [u16]) {
        let slots = &mut slots[..self.slots];
        // SAFETY: `self` keeps the code alive. It touches only fixed slots, all of which a
        // `Formula` counts in `slots`, and those are borrowed uniquely.
        unsafe { (self.entry)(slots.as_mut_ptr()) }
    }
}

/// A region as machine code.
pub(super) struct NativeCode {
    /// The addresses at which it can be entered.
    pub heads: Vec<u16>,
    pub bytes: usize,
    entry: Entry,
    tree_at: Box<[u16; ROM_WORDS]>,
    /// The most cycles that run after the fuel has reached zero.
    margin: u64,
    _memory: Memory,
}

impl NativeCode {
    /// Gives nothing if the host cannot run generated code.
    pub fn compile(region: &Region, host: Host) -> Option<NativeCode> {
        let mut margin = 0;
        let Compiled { start, bytes, memory } = compile(host, 2, |builder, target| {
            margin = emit::function(builder, region, target).into();
        })?;
        Some(NativeCode {
            heads: region.trees.iter().map(|tree| tree.head).collect(),
            bytes,
            // SAFETY: the function was compiled with two pointers and no result.
            entry: unsafe { std::mem::transmute::<*const u8, Entry>(start) },
            tree_at: region.tree_at.clone().try_into().ok()?,
            margin,
            _memory: memory,
        })
    }

    /// Runs from the machine's PC, never past cycle `until`. False if that is too near to start.
    pub fn run(&self, state: &mut CpuState, until: u64) -> bool {
        let Some(fuel) = (until - state.cycles).checked_sub(self.margin) else { return false };
        let fuel = i64::try_from(fuel).unwrap_or(i64::MAX);
        let (Registers { a, d, pc }, keys) = (state.registers, state.input.upcoming());
        let reads_left = if state.stops_at_key_read { 0 } else { keys.reads };
        let mut frame =
            Frame { fuel, reads_left, tree_at: &*self.tree_at, key: keys.code, a, d, pc };
        // SAFETY: `self` keeps the code and its table alive, and both arguments are unique
        // borrows. The code touches nothing else, and stays inside RAM by the rules in `emit`.
        unsafe { (self.entry)(&mut *state.ram, &mut frame) };
        state.registers = Registers { a: frame.a, d: frame.d, pc: frame.pc & ADDRESS_MASK };
        state.cycles += fuel.abs_diff(frame.fuel);
        state.input.consume(reads_left - frame.reads_left);
        true
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, ErrorKind};

    use cranelift_jit::{BranchProtection, JITMemoryKind};

    use super::*;
    use crate::cpu::interpreter::Interpreter;
    use crate::cpu::jit::Jit;
    use crate::cpu::program::Program;

    /// Gives no memory at all, or else memory that it will not make executable.
    struct Refusing(Option<SystemMemoryProvider>);

    impl JITMemoryProvider for Refusing {
        fn allocate(
            &mut self,
            size: usize,
            align: u64,
            kind: JITMemoryKind,
        ) -> io::Result<*mut u8> {
            self.0.as_mut().ok_or(ErrorKind::PermissionDenied)?.allocate(size, align, kind)
        }

        unsafe fn free_memory(&mut self) {}

        fn finalize(&mut self, _: BranchProtection) -> Result<(), ModuleError> {
            Err(ModuleError::Allocation { err: ErrorKind::PermissionDenied.into() })
        }
    }

    #[test]
    fn the_interpreter_takes_over_where_executable_memory_is_refused() {
        let no_memory: Host = || Box::new(Refusing(None));
        let no_rights: Host = || Box::new(Refusing(Some(SystemMemoryProvider::new())));
        // @0, M=M+1, @0, 0;JMP
        let program = Program::new(&[0, 0xFDC8, 0, 0xEA87]);
        for (host, refused) in [(no_memory, true), (no_rights, true), (SYSTEM, false)] {
            let (mut jit, mut state) = (Jit { host, ..Jit::new(true) }, CpuState::default());
            jit.run(&Interpreter::new(), &program, &mut state, 40_000);
            assert!(state.cycles > 39_990);
            assert_eq!(u64::from(state.ram[0]), (state.cycles + 2) / 4);
            assert_eq!((jit.refused, jit.native_cycles == 0), (refused, refused));
        }
    }
}
