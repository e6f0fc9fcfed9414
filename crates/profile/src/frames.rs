//! Cycles by call stack and by frame.

use crate::stacks::{NodeId, Stacks};

/// Frames in a row that cost the same. A loop that polls the keyboard makes millions of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FrameRun {
    pub work: u64,
    pub waiting: u64,
    pub count: u64,
}

/// The first of the frames that worked hardest.
#[derive(Clone, Debug, Default)]
pub(crate) struct WorstFrame {
    /// From 1.
    pub number: u64,
    pub work: u64,
    pub waiting: u64,
    pub cycles: Vec<(NodeId, u64)>,
}

#[derive(Debug, Default)]
pub(crate) struct Frames {
    /// Each stack's cycles before the current frame, and in it.
    earlier: Vec<u64>,
    current: Vec<u64>,
    /// The stacks that have cycles in `current`.
    touched: Vec<NodeId>,
    /// Frame ends so far. What comes before the first is start-up, and not a frame.
    ends: u64,
    pub runs: Vec<FrameRun>,
    pub worst: WorstFrame,
}

impl Frames {
    /// `cycles` is not 0.
    pub fn charge(&mut self, node: NodeId, cycles: u64) {
        let index = node as usize;
        if index >= self.current.len() {
            self.current.resize(index + 1, 0);
            self.earlier.resize(index + 1, 0);
        }
        if self.current[index] == 0 {
            self.touched.push(node);
        }
        self.current[index] += cycles;
    }

    pub fn end_frame(&mut self, stacks: &Stacks) {
        if self.ends > 0 {
            self.record(stacks);
        }
        self.ends += 1;
        for node in self.touched.drain(..) {
            self.earlier[node as usize] += std::mem::take(&mut self.current[node as usize]);
        }
    }

    fn record(&mut self, stacks: &Stacks) {
        let cycles = self.touched.iter().map(|&node| (node, self.current[node as usize]));
        let (mut work, mut waiting) = (0, 0);
        for (node, cycles) in cycles.clone() {
            *(if stacks.node(node).is_waiting { &mut waiting } else { &mut work }) += cycles;
        }
        if work > self.worst.work || self.runs.is_empty() {
            self.worst = WorstFrame { number: self.ends, work, waiting, cycles: cycles.collect() };
        }
        match self.runs.last_mut() {
            Some(run) if (run.work, run.waiting) == (work, waiting) => run.count += 1,
            _ => self.runs.push(FrameRun { work, waiting, count: 1 }),
        }
    }

    /// Each stack's own cycles over the whole run.
    pub fn by_stack(&self, stacks: &Stacks) -> Vec<u64> {
        let mut cycles: Vec<u64> =
            self.earlier.iter().zip(&self.current).map(|(a, b)| a + b).collect();
        cycles.resize(stacks.nodes.len(), 0);
        cycles
    }
}
