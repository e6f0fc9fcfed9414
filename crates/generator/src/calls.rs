//! Calls to the program's own subroutines, within the budgets of time and stack.

use crate::model::*;
use crate::subroutine::Writer;

/// The stack that a callee may take; the book's mapping has 1,792 words in all.
const CALLEE_STACK: i32 = 1200;
const MOST_RECURSIVE_CALLS: i32 = 3;
const DEEPEST_RECURSION: i32 = 12;

impl<'a> Writer<'a> {
    /// A call whose value has the type `result`, or any call.
    pub fn call_giving(&mut self, result: Option<Type>, depth: usize) -> Option<String> {
        // The value of a void call is 0.
        let takes_void = result == Some(Type::Int) && self.dice.percent(5);
        let suits = |callee: &&Signature| {
            result.is_none() || callee.result == result || takes_void && callee.result.is_none()
        };
        if self.dice.percent(40)
            && let Some(callee) = self.dice.any(self.plan.group.iter().filter(suits))
        {
            return self.recursive_call(callee, depth);
        }
        let is_affordable = |callee: &&Signature| callee.needs.time <= self.time_left();
        let callee =
            self.dice.any(self.world.callable.iter().filter(suits).filter(is_affordable))?;
        self.call(callee, depth)
    }

    pub fn call(&mut self, callee: &Signature, depth: usize) -> Option<String> {
        let deepest = if callee.is_recursive { self.dice.between(1, DEEPEST_RECURSION) } else { 0 };
        let levels = self.reserve(callee, deepest, 1)?;
        let first = callee.is_recursive.then(|| match self.dice.percent(30) {
            true => format!("{} & {levels}", self.term(0)),
            false => levels.to_string(),
        });
        self.call_with(callee, first, depth)
    }

    /// Sets time and stack aside for `count` calls, and says how deep they may recurse.
    pub fn reserve(&mut self, callee: &Signature, deepest: i32, count: i32) -> Option<i32> {
        let fits = |&levels: &i32| {
            let (time, stack) = callee.needs.at_depth(levels);
            // Going deep must leave time for what follows.
            let share = if levels > 1 { 3 } else { 1 };
            time <= self.time_left() / count / share && stack <= CALLEE_STACK
        };
        let levels = (0..=deepest).rev().find(fits)?;
        let (time, stack) = callee.needs.at_depth(levels);
        self.spend(time * count);
        self.needs.stack_below = self.needs.stack_below.max(stack);
        Some(levels)
    }

    fn recursive_call(&mut self, callee: &Signature, depth: usize) -> Option<String> {
        if !self.may_recurse || self.needs.recursive_calls + self.repeats > MOST_RECURSIVE_CALLS {
            return None;
        }
        self.needs.recursive_calls += self.repeats;
        let lower = match self.dice.below(8) {
            0 => format!("depth - 1 & {}", self.term(0)),
            1 if self.afford(200) => "depth / 2".to_owned(),
            _ => "depth - 1".to_owned(),
        };
        self.call_with(callee, Some(lower), depth)
    }

    fn call_with(
        &mut self,
        callee: &Signature,
        first: Option<String>,
        depth: usize,
    ) -> Option<String> {
        let name = self.callee_name(callee)?;
        let depth = if callee.parameters.len() > 3 { 0 } else { depth };
        let arguments: Vec<String> = first
            .into_iter()
            .chain(callee.parameters.iter().map(|&ty| self.value(ty, depth)))
            .collect();
        self.calls_written += 1;
        Some(format!("{name}({})", arguments.join(", ")))
    }

    /// What comes before the arguments; nothing for a method with no object at hand.
    pub fn callee_name(&self, callee: &Signature) -> Option<String> {
        let Signature { class, kind, .. } = *self.plan.signature;
        let name = &callee.name;
        if callee.kind != Kind::Method {
            return Some(format!("{}.{name}", self.world.classes[callee.class].name));
        }
        let object = self.name_of(|one| one.ty == Type::Object(callee.class));
        let has_this = kind != Kind::Function && class == callee.class;
        match object {
            Some(object) if !has_this || self.dice.percent(50) => Some(format!("{object}.{name}")),
            _ => has_this.then(|| name.clone()),
        }
    }

    /// A recursive call whose value is kept, so that the frame lives across it.
    pub fn recurse(&mut self) {
        let callee = &self.plan.group[self.dice.below(self.plan.group.len())];
        if let Some(call) = self.recursive_call(callee, 1) {
            self.keep(&call);
        }
    }

    /// Calls most subroutines, the latest and so the largest first.
    pub fn call_everything(&mut self) {
        for (rank, callee) in self.world.callable.iter().rev().enumerate() {
            for _ in 0..self.dice.one_of(if rank < 3 { &[1, 1, 2, 3] } else { &[0, 1, 1, 1] }) {
                if let Some(call) = self.call(callee, 1) {
                    self.keep(&call);
                }
            }
        }
    }

    pub fn keep(&mut self, value: &str) {
        self.spend(30);
        let statement = match self.name_of(|one| one.ty == Type::Int && !one.is_locked) {
            Some(name) if self.dice.percent(60) => format!("let {name} = {name} + {value};"),
            _ => format!("do Main.note({value});"),
        };
        self.text.optional_line(statement);
    }
}
