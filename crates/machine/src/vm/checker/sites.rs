//! What the checker needs to know of the function that each step is in.

use hack_platform::os;

use crate::vm::bytecode::{Bytecode, Function};
use crate::vm::sprint::Place;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Other,
    Multiply,
    Divide,
    NewArray,
    Dispose,
    /// Any function of `Output` or `Screen`.
    Draw,
    /// Any function of `Memory` that is not one of the next three.
    Unchecked,
    Init,
    Alloc,
    DeAlloc,
}

impl Role {
    fn of(function: &str) -> Role {
        match (function, os::class_of(function)) {
            (os::ALLOC, _) => Role::Alloc,
            (os::DE_ALLOC, _) => Role::DeAlloc,
            (os::MULTIPLY, _) => Role::Multiply,
            (os::DIVIDE, _) => Role::Divide,
            (os::NEW_ARRAY, _) => Role::NewArray,
            (_, class) if class == os::class_of(os::ALLOC) => {
                if function.ends_with(".init") {
                    Role::Init
                } else {
                    Role::Unchecked
                }
            }
            (_, class) if [os::OUTPUT_INIT, os::SCREEN_INIT].map(os::class_of).contains(&class) => {
                Role::Draw
            }
            _ if function.ends_with(".dispose") => Role::Dispose,
            _ => Role::Other,
        }
    }

    #[inline(always)]
    pub fn is_allocator(self) -> bool {
        matches!(self, Role::Init | Role::Alloc | Role::DeAlloc)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub role: Role,
    /// Whether it is in one of the course's OS classes, ours or the user's.
    pub is_os: bool,
    is_built_in: bool,
}

pub(super) struct Sites {
    /// One a step, but for the halt that `Sys.init` returns to.
    by_step: Vec<Site>,
    /// Whether `Memory` is ours, which hands out sound blocks, and through `alloc` alone.
    pub is_our_allocator: bool,
}

impl Sites {
    pub fn new(code: &Bytecode) -> Sites {
        let mut by_step = Vec::new();
        let ends = code.functions.iter().skip(1).map(|next| next.start).chain([code.halt()]);
        for (Function { name, built_in, .. }, end) in code.functions.iter().zip(ends) {
            let site = Site { role: Role::of(name), is_os: os::has(name), is_built_in: *built_in };
            by_step.resize(end as usize, site);
        }
        let is_our_allocator = by_step.iter().any(|it| it.is_built_in && it.role == Role::Alloc);
        Sites { by_step, is_our_allocator }
    }

    #[inline(always)]
    pub fn at(&self, pc: u32) -> Site {
        self.by_step.get(pc as usize).copied().unwrap_or_default()
    }

    /// The step at `place` and that of each call under way, innermost first.
    pub fn calls(&self, place: Place<'_>) -> impl Iterator<Item = (u32, Site)> {
        let callers = place.returns.iter().rev().filter(|&&pc| (pc as usize) < self.by_step.len());
        std::iter::once(place.pc).chain(callers.map(|pc| pc - 1)).map(|pc| (pc, self.at(pc)))
    }

    /// The innermost step in the user's own code.
    pub fn users_step(&self, place: Place<'_>) -> u32 {
        self.calls(place).find(|(_, site)| !site.is_built_in).map_or(place.pc, |(pc, _)| pc)
    }

    /// Whether `Memory` is at work, which may reach any word.
    pub fn is_unchecked(&self, place: Place<'_>) -> bool {
        self.calls(place).any(|(_, site)| site.role == Role::Unchecked || site.role.is_allocator())
    }
}
