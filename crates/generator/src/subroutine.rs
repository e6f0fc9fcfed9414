//! The writer of one subroutine: its scope, its budget and its outline.

use crate::classes::{link_fields, pointer_type};
use crate::dice::Dice;
use crate::model::*;
use crate::text::{Text, number};

/// Stack words allowed for the operands and arguments that wait in one frame.
const OPERAND_WORDS: i32 = 40;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub signature: &'a Signature,
    /// The subroutines that it may call recursively, itself among them.
    pub group: &'a [Signature],
    pub time: i32,
    /// About how long its statements are to be.
    pub bytes: usize,
    /// Whether it is the root of the call graph, and so must give the others a run.
    pub calls_everything: bool,
}

impl<'a> Plan<'a> {
    pub fn small(signature: &'a Signature, time: i32) -> Self {
        Self { signature, group: &[], time, bytes: 0, calls_everything: false }
    }
}

pub struct Writer<'a> {
    pub dice: &'a Dice,
    pub world: &'a World,
    pub plan: Plan<'a>,
    pub scope: Vec<Variable>,
    pub text: Text,
    pub needs: Needs,
    /// How often the code being written may run in one call.
    pub repeats: i32,
    /// How many blocks are open.
    pub depth: usize,
    /// Terms that are safe to write again, with their time. Repeats give value numbering and
    /// alias analysis something to get wrong.
    pub recent: Vec<(String, i32)>,
    /// How many calls to the program's own subroutines have been written.
    pub calls_written: usize,
    /// False until the pointers are set up and the depth is checked.
    pub may_recurse: bool,
    /// The locals that were added as the statements were written.
    late_locals: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn write(dice: &'a Dice, world: &'a World, plan: Plan<'a>) -> (Text, Needs) {
        let mut writer = Self::new(dice, world, plan);
        writer.heading(writer.parameters());
        writer.locals();
        writer.body();
        writer.close()
    }

    pub fn new(dice: &'a Dice, world: &'a World, plan: Plan<'a>) -> Self {
        let Signature { class, kind, .. } = *plan.signature;
        let is_visible =
            |variable: &&Variable| variable.home != Home::Field || kind != Kind::Function;
        Writer {
            dice,
            world,
            plan,
            scope: world.classes[class].variables.iter().filter(is_visible).cloned().collect(),
            text: Text::default(),
            needs: Needs { time: 10, ..Needs::default() },
            repeats: 1,
            depth: 0,
            recent: Vec::new(),
            calls_written: 0,
            may_recurse: false,
            late_locals: Vec::new(),
        }
    }

    pub fn close(mut self) -> (Text, Needs) {
        if !self.late_locals.is_empty() {
            self.text.set_line(1, format!("var int {};", self.late_locals.join(", ")));
        }
        self.text.line("}");
        (self.text, self.needs)
    }

    fn parameters(&self) -> Vec<Variable> {
        let Signature { parameters, is_recursive, .. } = self.plan.signature;
        let depth = is_recursive.then(|| Variable::new("depth", Type::Int, Home::Frame).locked());
        let others = parameters
            .iter()
            .enumerate()
            .map(|(index, &ty)| Variable::new(format!("a{index}"), ty, Home::Frame));
        depth.into_iter().chain(others).collect()
    }

    pub fn heading(&mut self, variables: Vec<Variable>) {
        let Signature { name, kind, result, .. } = self.plan.signature;
        let list: Vec<String> = variables
            .iter()
            .map(|one| format!("{} {}", self.world.type_name(one.ty), one.name))
            .collect();
        let kind = format!("{kind:?}").to_lowercase();
        let result = result.map_or("void", |ty| self.world.type_name(ty));
        self.text.line(format!("{kind} {result} {name}({}) {{", list.join(", ")));
        // For the late locals.
        self.text.line("");
        self.needs.frame = OPERAND_WORDS + variables.len() as i32;
        self.scope.extend(variables);
    }

    fn locals(&mut self) {
        let is_tiny = self.plan.bytes < 100;
        let ints = if is_tiny {
            self.dice.between(0, 2)
        } else {
            self.dice.one_of(&[2, 3, 3, 4, 4, 5, 6, 8, 12, 38])
        };
        let names: Vec<String> = (0..ints).map(|index| format!("v{index}")).collect();
        if ints > 0 {
            self.text.line(format!("var int {};", names.join(", ")));
        }
        let pointers: Vec<Variable> =
            (self.pointer_types(if is_tiny { 1 } else { 3 }).into_iter().enumerate())
                .map(|(index, ty)| Variable::new(format!("p{index}"), ty, Home::Frame))
                .collect();
        for Variable { name, ty, .. } in &pointers {
            self.text.line(format!("var {} {name};", self.world.type_name(*ty)));
        }
        if !is_tiny {
            self.text.line("var String text;");
        }
        self.needs.frame += ints + pointers.len() as i32;
        self.spend(ints);
        if self.plan.signature.kind == Kind::Constructor {
            link_fields(self.world, self.plan.signature.class, &mut self.text);
            self.spend(60);
        }
        self.scope.extend(names.iter().map(|name| Variable::new(name, Type::Int, Home::Frame)));
        for pointer in pointers {
            let value = self.pointer(pointer.ty, 1);
            self.text.line(format!("let {} = {value};", pointer.name));
            self.scope.push(pointer);
        }
        for name in &names {
            if self.dice.percent(65) {
                let value = self.expression(usize::from(ints < 12));
                self.text.optional_line(format!("let {name} = {value};"));
            }
        }
    }

    /// Some at random, and an object for each class whose methods must be called from here.
    fn pointer_types(&self, most: i32) -> Vec<Type> {
        let class_count = self.world.classes.len();
        let callees =
            if self.plan.calls_everything { &self.world.callable } else { self.plan.group };
        let is_needed = |&class: &usize| {
            callees.iter().any(|callee| callee.class == class && callee.kind == Kind::Method)
        };
        let random = (0..self.dice.between(0, most)).map(|_| pointer_type(self.dice, class_count));
        random.chain((0..class_count).filter(is_needed).map(Type::Object)).collect()
    }

    pub fn has_string_variable(&self) -> bool {
        self.plan.bytes >= 100
    }

    fn body(&mut self) {
        let is_recursive = self.plan.signature.is_recursive;
        if is_recursive {
            let exit = self.return_statement(1);
            let test = self.dice.one_of(&["depth < 1", "depth = 0", "~(depth > 0)"]);
            self.text.line(format!("if ({test}) {{ {exit} }}"));
            self.may_recurse = true;
        }
        if self.plan.calls_everything {
            self.call_everything();
        }
        let start = self.text.bytes();
        self.statements_until(start + self.plan.bytes / 2);
        if is_recursive {
            self.recurse();
        }
        self.statements_until(start + self.plan.bytes);
        self.finish();
    }

    fn statements_until(&mut self, bytes: usize) {
        while self.text.bytes() < bytes {
            self.statement();
        }
    }

    /// Ends in a way that keeps most of the frame alive.
    fn finish(&mut self) {
        let is_live = |one: &&Variable| {
            one.home == Home::Frame && one.ty == Type::Int && self.dice.percent(75)
        };
        let live: Vec<&str> =
            self.scope.iter().filter(is_live).map(|one| one.name.as_str()).collect();
        let sum = live
            .iter()
            .map(|name| format!(" {} {name}", self.dice.one_of(&['+', '+', '-'])))
            .collect::<String>();
        self.spend(2 * live.len() as i32);
        if self.plan.signature.result == Some(Type::Int) && self.dice.percent(80) {
            let value = self.expression(2);
            return self.text.line(format!("return {value}{sum};"));
        }
        if !sum.is_empty() && self.dice.percent(80) {
            self.spend(30);
            self.text.optional_line(format!("do Main.note(1{sum});"));
        }
        let exit = self.return_statement(2);
        self.text.line(exit);
    }

    pub fn return_statement(&mut self, depth: usize) -> String {
        match self.plan.signature.result {
            None => "return;".to_owned(),
            Some(_) if self.plan.signature.kind == Kind::Constructor => "return this;".to_owned(),
            Some(ty) => {
                let tail_call =
                    if self.dice.percent(30) { self.call_giving(Some(ty), depth) } else { None };
                format!("return {};", tail_call.unwrap_or_else(|| self.value(ty, depth)))
            }
        }
    }

    pub fn value(&mut self, ty: Type, depth: usize) -> String {
        match ty {
            Type::Int => self.expression(depth),
            Type::Within(bounds) if self.dice.percent(65) => self.unknown(bounds),
            Type::Within(Bounds { low, high }) => number(self.dice.between(low, high)),
            Type::Boolean => self.condition(depth),
            Type::Array(_) | Type::Object(_) => self.pointer(ty, depth),
        }
    }

    pub fn spend(&mut self, time: i32) {
        self.needs.time += time * self.repeats;
    }

    /// The time that is left for each repeat of the code being written.
    pub fn time_left(&self) -> i32 {
        (self.plan.time - self.needs.time) / self.repeats
    }

    /// Spends `time` if there is as much left.
    pub fn afford(&mut self, time: i32) -> bool {
        let is_affordable = time <= self.time_left();
        if is_affordable {
            self.spend(time);
        }
        is_affordable
    }

    /// The index in the scope of a variable that passes `test`. Locked ones and the frame's are
    /// favoured, as those are what the optimiser knows most about.
    pub fn variable(&self, test: impl Fn(&Variable) -> bool) -> Option<usize> {
        let weight = |one: &Variable| match one.home {
            _ if !test(one) => 0,
            Home::Frame if one.is_locked => 5,
            Home::Frame => 2,
            _ => 1,
        };
        let choices = self.scope.iter().enumerate();
        self.dice.any(choices.flat_map(|(index, one)| std::iter::repeat_n(index, weight(one))))
    }

    pub fn name_of(&self, test: impl Fn(&Variable) -> bool) -> Option<String> {
        self.variable(test).map(|index| self.scope[index].name.clone())
    }

    /// Runs `write` and then forgets the locks, bounds and recent terms that it has added.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, recent, repeats) = (self.scope.clone(), self.recent.len(), self.repeats);
        let result = write(self);
        (self.scope, self.repeats) = (scope, repeats);
        self.recent.truncate(recent);
        result
    }

    /// A local that is in no scope, so that only its maker uses it.
    pub fn new_local(&mut self) -> String {
        let name = format!("w{}", self.late_locals.len());
        self.late_locals.push(name.clone());
        self.needs.frame += 1;
        name
    }

    pub fn local_holding(&mut self, value: &str) -> String {
        let name = self.new_local();
        self.emit(format!("let {name} = {value};"));
        name
    }

    /// Takes an int of the frame out of general use, until the end of the present scope.
    pub fn lock_local(&mut self) -> Option<(usize, String)> {
        let index =
            self.variable(|one| one.home == Home::Frame && one.ty == Type::Int && !one.is_locked)?;
        self.scope[index].is_locked = true;
        Some((index, self.scope[index].name.clone()))
    }
}
