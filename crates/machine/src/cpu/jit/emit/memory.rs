//! Every address in RAM is made here: from a constant under the keyboard's address, or from an
//! index that a comparison has just admitted.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use hack_platform::KEYBOARD;

use super::{Emitter, TRUSTED};
use crate::cpu::jit::native::Frame;
use crate::cpu::jit::symbolic::MOST_CELLS;
use crate::cpu::jit::tree::{Exit, RamAccess};
use crate::cpu::jit::value::Value;

impl Emitter<'_> {
    pub(super) fn word_at(&mut self, array: ir::Value, index: ir::Value) -> ir::Value {
        let bytes = self.builder.ins().ishl_imm_u(index, 1);
        self.builder.ins().iadd(array, bytes)
    }

    pub(super) fn check(&mut self, id: usize, exit: Exit) {
        let window = self.current().windows[id];
        let (start, floor) = (window.start, i64::from(window.floor));
        // A small step from a pointer hardly ever wraps round, so the check may fail if it does.
        let index = if start.scale == 1 && (start.offset as i16).unsigned_abs() < 64 {
            let pointer = self.unsigned(start.base());
            self.builder.ins().iadd_imm_s(pointer, i64::from(start.offset as i16) - floor)
        } else {
            self.unsigned(start.plus(window.floor.wrapping_neg()))
        };
        let last = KEYBOARD - window.floor - window.span;
        let is_outside =
            self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, index, i64::from(last));
        self.leave_if(is_outside, exit);
        let ram = self.ram();
        let base = self.word_at(ram, index);
        self.held.windows.insert(id, base);
    }

    pub(super) fn address(&mut self, place: RamAccess) -> (ir::Value, i32) {
        match place {
            RamAccess::Cell(address) | RamAccess::Fixed(address) => {
                assert!(address < KEYBOARD, "a known address is in RAM");
                (self.ram(), 2 * i32::from(address))
            }
            RamAccess::Pointer { window: id, address } => {
                let window = self.current().windows[id];
                let distance = address.offset.wrapping_sub(window.start.offset);
                assert!(distance < window.span, "an address is in its window");
                (self.held.windows[&id], 2 * i32::from(window.floor + distance))
            }
        }
    }

    pub(super) fn cell(&mut self, cell: u16) -> ir::Value {
        if let Some(&(_, value)) = self.held.cells.iter().find(|held| held.0 == cell) {
            return value;
        }
        let (base, offset) = self.address(RamAccess::Cell(cell));
        self.builder.ins().uload16(I64, TRUSTED, base, offset)
    }

    pub(super) fn hold(&mut self, place: RamAccess, value: ir::Value) {
        if let RamAccess::Cell(cell) = place {
            self.held.cells.retain(|held| held.0 != cell);
            self.held.cells.push((cell, value));
            if self.held.cells.len() > MOST_CELLS {
                self.held.cells.remove(0);
            }
        }
    }

    pub(super) fn peek(&mut self, address: Value, exit: Exit) -> ir::Value {
        let (address, frame, ram) = (self.unsigned(address), self.frame(), self.ram());
        let keyboard = self.builder.ins().iconst(I64, i64::from(KEYBOARD));
        let is_key = self.builder.ins().icmp(IntCC::Equal, address, keyboard);
        let is_wild = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, address, keyboard);
        let reads = self.builder.ins().uextend(I64, is_key);
        let reads_left = offset_of!(Frame, reads_left) as i32;
        let left = self.builder.ins().load(I64, TRUSTED, frame, reads_left);
        let is_used_up = self.builder.ins().icmp(IntCC::UnsignedLessThan, left, reads);
        let cannot = self.builder.ins().bor(is_wild, is_used_up);
        self.leave_if(cannot, exit);

        let left = self.builder.ins().isub(left, reads);
        self.builder.ins().store(TRUSTED, left, frame, reads_left);
        let in_ram = self.word_at(ram, address);
        let key = self.builder.ins().iadd_imm_u(frame, offset_of!(Frame, key) as i64);
        let source = self.builder.ins().select(is_key, key, in_ram);
        self.builder.ins().uload16(I64, TRUSTED, source, 0)
    }
}
