//! Asks the SAT solver about an [`Aig`].

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};

use crate::aig::{Aig, Literal};

/// What one conflict costs at the least, in the simulator's units of work.
const CONFLICT_WORK: u64 = 2_000;

/// Ends a search by its work and not by the clock, so that the answer is the same everywhere.
#[derive(Default)]
struct Budget {
    work: u64,
    most: u64,
    variables: u64,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        let is_learnt = matches!(kind, ClauseKind::Learnt);
        self.work += if is_learnt { CONFLICT_WORK + self.variables } else { 1 };
    }

    fn on_start(&mut self) {
        self.work += self.variables;
    }

    fn stop(&self) -> bool {
        self.work > self.most
    }
}

pub(crate) struct Sat {
    solver: Solver<Budget>,
    /// For each node that has been asked about.
    variables: Vec<Option<Lit>>,
}

impl Sat {
    pub fn new(most_work: u64) -> Self {
        let budget = Budget { most: most_work, ..Budget::default() };
        Self { solver: Solver::new(SolverOpts::default(), budget), variables: Vec::new() }
    }

    pub fn work(&self) -> u64 {
        self.solver.cb().work
    }

    /// Whether some values of the leaves make all of `literals` true. None once the work is used up.
    pub fn can_hold(&mut self, aig: &Aig, literals: &[Literal]) -> Option<bool> {
        if self.solver.cb().stop() {
            return None;
        }
        let assumptions = Vec::from_iter(literals.iter().map(|&it| self.encode(aig, it)));
        self.solver.cb_mut().variables = self.solver.num_vars().into();
        let answer = self.solver.solve_limited(&assumptions);
        (answer != lbool::UNDEF).then_some(answer == lbool::TRUE)
    }

    /// Whether the two are always equal. If so, later questions gain from knowing it.
    pub fn are_equal(&mut self, aig: &Aig, a: Literal, b: Literal) -> Option<bool> {
        if a != b {
            if self.can_hold(aig, &[a, !b])? || self.can_hold(aig, &[!a, b])? {
                return Some(false);
            }
            let (a, b) = (self.encode(aig, a), self.encode(aig, b));
            self.add([&[a, !b], &[!a, b]]);
        }
        Some(true)
    }

    /// In the values that the last question has found. A leaf that it did not touch is 0.
    pub fn value(&self, literal: Literal) -> bool {
        let variable = self.variables.get(literal.node()).copied().flatten();
        let is_set = variable.is_some_and(|it| self.solver.value_lit(it) == lbool::TRUE);
        is_set != literal.is_inverted()
    }

    fn add<const COUNT: usize>(&mut self, clauses: [&[Lit]; COUNT]) {
        for clause in clauses {
            self.solver.add_clause_reuse(&mut clause.to_vec());
        }
    }

    fn encode(&mut self, aig: &Aig, root: Literal) -> Lit {
        self.variables.resize(aig.len(), None);
        let mut new_nodes = Vec::new();
        let root = self.variable(root, &mut new_nodes);
        while let Some(node) = new_nodes.pop() {
            let out = self.variable(Literal::of(node), &mut new_nodes);
            match aig.operands(node).map(|it| it.map(|it| self.variable(it, &mut new_nodes))) {
                Some([a, b]) => self.add([&[!out, a], &[!out, b], &[out, !a, !b]]),
                None if node == Literal::FALSE.node() => self.add([&[!out]]),
                None => {}
            }
        }
        root
    }

    fn variable(&mut self, literal: Literal, new_nodes: &mut Vec<usize>) -> Lit {
        let variable = *self.variables[literal.node()].get_or_insert_with(|| {
            new_nodes.push(literal.node());
            Lit::new(self.solver.new_var_default(), true)
        });
        if literal.is_inverted() { !variable } else { variable }
    }
}
