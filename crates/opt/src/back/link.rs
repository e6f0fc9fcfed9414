//! Puts the ROM together: start-up, functions, routines, and the table.

mod function;
mod writer;

use std::collections::BTreeSet;

use hack_asm::debug::{Site, Unwind};
use hack_asm::{Compiled, Dest, Line};

use super::instructions::{Action, Cell, FunctionCode, Table as RamTable};
use super::ram::Ram;
use super::runtime::{RETURN_ADDRESS, Routine, Setting, ram_tables, table};
use super::trees::Callee;
use crate::front::Names;
use crate::front::table::{CHUNK, Table};
use crate::ir::{CURSOR, FunctionId, START, Unit};
use crate::plan::Plan;
use writer::Writer;

/// What a call of `Sys.wait` spends outside the wait itself.
const WAIT_OVERHEAD: u32 = 22;
/// More statics than this are zeroed by a loop.
const MOST_ZEROED_IN_LINE: usize = 4;

/// Also tells, for each word, whether it may be made slower to save ROM.
pub fn link(
    unit: &Unit,
    codes: &[FunctionCode],
    table: &Table,
    ram: &Ram,
    names: &Names,
    plan: &Plan,
    clock_hz: u64,
) -> (Compiled, Vec<bool>) {
    let mut out = Writer::default();
    out.compiled.map.functions =
        unit.functions.iter().map(|function| function.name.clone()).collect();
    out.compiled.map.folded = unit.folded.clone();
    out.is_cold = plan.is_tight();
    start_up(&mut out, unit, codes, ram);
    for code in codes {
        function::write(&mut out, unit, ram, names, plan, code);
    }
    out.is_cold = false;
    let routines = routines(codes);
    let setting = Setting {
        cursor: ram.address(Cell::Static(CURSOR)),
        rotation_bits: routines.iter().map(|routine| routine.rotation_bits()).max().unwrap_or(0),
        multiples: ram.multiples,
        has_quick_divide: routines.contains(&Routine::Divide),
    };
    for &routine in &routines {
        write_routine(&mut out, unit, routine, &setting, clock_hz);
    }
    if routines.iter().any(|routine| matches!(routine, Routine::Fetch(_))) {
        write_table(&mut out, unit, table);
    }
    let placed =
        table.runs.iter().filter_map(|run| run.placed(ram.address(Cell::Static(run.cursor))));
    // String literals are noted before the loops round them.
    out.compiled.map.rolled = placed.rev().collect();
    out.compiled.map.rolled.sort_by_key(|run| run.span);
    (out.compiled, out.may_slow)
}

fn start_up(out: &mut Writer, unit: &Unit, codes: &[FunctionCode], ram: &Ram) {
    out.site = out.intern(unit.function(START).sites[0]);
    out.line(Line::Comment("start-up".into()));
    if codes.iter().any(|code| code.recursive) {
        out.text("", &format!("@{} D=A @SP M=D", ram.stack_base));
    }
    let zeroing = match ram.zeroed.len() {
        0..=MOST_ZEROED_IN_LINE => {
            ram.zeroed.clone().map(|address| format!("@{address} M=0 ")).collect()
        }
        count => {
            format!("@{count} D=A (.next) @{} A=D+A M=0 @.next D=D-1;JGT", ram.zeroed.start - 1)
        }
    };
    out.text("$zero", &zeroing);
    for &value in &ram.constants {
        out.text("", &format!("@{} D=!A @{} M=D", !value, ram.address(Cell::Constant(value))));
    }
    for (&table, &last) in &ram.tables {
        let start = ram.address(Cell::Table(table, last));
        match table {
            RamTable::Shifts(by) => {
                out.text(&format!("$shifts{by}"), &ram_tables::shifts(start, last, by))
            }
            RamTable::Squares => out.text("$squares", &ram_tables::squares(start, last)),
        }
    }
}

fn routines(codes: &[FunctionCode]) -> BTreeSet<Routine> {
    let blocks = codes.iter().flat_map(|code| code.order.iter().map(|&id| code.block(id)));
    let called = blocks.flat_map(|block| &block.code).filter_map(|ins| match ins.action {
        Action::Call(Callee::Routine(routine)) => Some(routine),
        _ => None,
    });
    called.flat_map(|routine| routine.needs().into_iter().chain([routine])).collect()
}

/// Charges the words that follow to the function of that name.
fn charge_to(out: &mut Writer, unit: &Unit, name: &str) {
    let names = &mut out.compiled.map.functions;
    let index = names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    });
    let span = unit.functions.get(index).and_then(|function| function.sites[0].span);
    out.site = out.intern(Site { function: FunctionId(index as u32), span, caller: None });
    out.unwind = Unwind::Cell(RETURN_ADDRESS);
}

fn write_routine(
    out: &mut Writer,
    unit: &Unit,
    routine: Routine,
    setting: &Setting,
    clock_hz: u64,
) {
    let label = routine.label();
    charge_to(out, unit, routine.owner());
    out.heading(routine.owner());
    out.line(Line::Label(label.clone()));
    for (index, part) in routine.text(setting).split("WAIT").enumerate() {
        if index > 0 {
            let scratch = ["R13", "R14"].map(|name| Line::Symbol(name.into()));
            let wait =
                hack_vm::delay_routine(clock_hz, WAIT_OVERHEAD, scratch, &format!("{label}."));
            wait.into_iter().for_each(|line| out.line(line));
        }
        out.text(&label, part);
    }
}

fn write_table(out: &mut Writer, unit: &Unit, table: &Table) {
    charge_to(out, unit, Routine::Fetch(crate::ir::Packing::Word).owner());
    out.heading("constants");
    out.text("", table::RETURN);
    out.line(Line::Label(table::START.into()));
    for chunk in table.entries.chunks(CHUNK) {
        let values: Vec<i16> = chunk.iter().map(|&(value, _)| value).collect();
        for ((number, comp), &(_, site)) in table::encode(&values).into_iter().zip(chunk) {
            out.site = out.intern(site);
            out.line(Line::Number(number));
            out.compute(Dest::D, comp);
        }
        out.text("", table::END_OF_CHUNK);
    }
}
