//! The profile as text for a terminal.

use std::cmp::Reverse;
use std::path::Path;

use hack_source::grouped;

use crate::report::{Cost, FrameReport, Report, Spread};

/// The most characters of a source line that are shown.
const SOURCE_WIDTH: usize = 48;

/// Lines up `rows` under `heads`. The first `numbers` columns go to the right.
pub(crate) fn columns<const N: usize>(
    heads: [&str; N],
    numbers: usize,
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows: Vec<_> = std::iter::once(heads.map(str::to_owned)).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    // Formatting refuses widths beyond 16 bits, and no name that long needs lining up.
    let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or(0).min(200));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if column < numbers { format!("  {cell:>width$}") } else { format!("  {cell:width$}") }
        });
        cells.collect::<String>().trim_end().replace(char::is_control, " ") + "\n"
    };
    rows.iter().map(line).collect()
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn clock(hertz: u64) -> String {
    match hertz {
        1_000_000.. => format!("{} MHz", hertz as f64 / 1e6),
        1000.. => format!("{} kHz", hertz as f64 / 1e3),
        _ => format!("{hertz} Hz"),
    }
}

fn cost_cells(cost: Cost, whole: u64) -> [String; 4] {
    let Cost { self_cycles: own, total_cycles: total } = cost;
    [grouped(own), percent(own, whole), grouped(total), percent(total, whole)]
}

pub(crate) fn summary(report: &Report, rows: usize) -> String {
    let Report { program, cycles, clock_hz, .. } = report;
    let mut text = format!(
        "{program}: {} cycles, {:.3} s at {}, {} ROM words\n",
        grouped(*cycles),
        *cycles as f64 / *clock_hz as f64,
        clock(*clock_hz),
        grouped(report.rom_words),
    );
    if report.waiting_cycles > 0 {
        text += &format!(
            "{} cycles of work and {} ({}) of waiting in Sys.wait\n",
            grouped(report.work()),
            grouped(report.waiting_cycles),
            percent(report.waiting_cycles, *cycles),
        );
    }
    let note = if report.waiting_cycles > 0 { ", with the waiting left out" } else { "" };
    text += &format!("\nFunctions{note}\n{}", functions(report, rows));
    if report.lines.iter().any(|line| line.work.self_cycles > 0) {
        text += &format!("\nLines{note}\n{}", lines(report, rows));
    }
    text += &report.frames.as_ref().map(|it| frames(it, *clock_hz, rows)).unwrap_or_default();
    if report.other_stacks_cycles > 0 {
        text += &format!(
            "\nThere were too many call stacks to keep. The figures above are exact, but flame graphs show\n\
             {} of the cycles under `(other stacks)`, without their callers.\n",
            percent(report.other_stacks_cycles, *cycles),
        );
    }
    text
}

fn functions(report: &Report, rows: usize) -> String {
    let mut ran: Vec<_> = report.functions.iter().filter(|it| it.work.total_cycles > 0).collect();
    ran.sort_by_key(|it| Reverse(it.work.self_cycles));
    let rows = ran.into_iter().take(rows).map(|it| {
        let [a, b, c, d] = cost_cells(it.work, report.work());
        [a, b, c, d, grouped(it.calls), grouped(it.rom_words), it.name.clone()]
    });
    columns(["self", "", "total", "", "calls", "words", "function"], 6, rows)
}

fn lines(report: &Report, rows: usize) -> String {
    let mut ran: Vec<_> = report.lines.iter().filter(|it| it.work.self_cycles > 0).collect();
    ran.sort_by_key(|it| Reverse(it.work.self_cycles));
    let rows = ran.into_iter().take(rows).map(|line| {
        let [a, b, c, _] = cost_cells(line.work, report.work());
        let file = Path::new(&line.file).file_name().unwrap_or_default().display();
        let mut source: String = line.text.chars().take(SOURCE_WIDTH).collect();
        if source.len() < line.text.len() {
            source += "...";
        }
        [a, b, c, format!("{file}:{}", line.line), source]
    });
    columns(["self", "", "total", "line", ""], 3, rows)
}

fn frames(frames: &FrameReport, clock_hz: u64, rows: usize) -> String {
    let end = frames.ended_by.as_ref().map_or("a keyboard read".into(), |it| format!("`{it}`"));
    let row = |(name, spread): (&str, Spread)| {
        let figures = [spread.least, spread.mean.round() as u64, spread.p99, spread.worst];
        let [least, mean, p99, worst] = figures.map(grouped);
        let note =
            if spread.p99_is_rounded { " (the 99% is rounded up, by under 0.05%)" } else { "" };
        [least, mean, p99, worst, format!("{name}{note}")]
    };
    let spreads = [("work", frames.work), ("waiting", frames.waiting), ("both", frames.elapsed)];
    let waits = frames.waiting.worst > 0;
    let spreads = spreads.into_iter().take(if waits { 3 } else { 1 }).map(row);
    let mut rate = format!("{:.1} frames a second at {}", frames.per_second, clock(clock_hz));
    if waits {
        rate += &format!(", or {:.1} without the waiting", frames.per_second_without_waiting);
    }
    let worst = &frames.worst;
    let shares = worst.functions.iter().take(rows).map(|it| {
        let [a, b, c, d] = cost_cells(it.cost, worst.work);
        [a, b, c, d, it.name.clone()]
    });
    format!(
        "\nFrames: {}, each ending at {end}\n{}  {rate}\n\nWorst frame: number {}, {} cycles of work\n{}",
        grouped(frames.count),
        columns(["least", "mean", "99%", "worst", "cycles"], 4, spreads),
        grouped(worst.number),
        grouped(worst.work),
        columns(["self", "", "total", "", "function"], 4, shares),
    )
}
