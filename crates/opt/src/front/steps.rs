//! VM code with its names resolved: the form in which data is found and packed.

use std::ops::Range;

use hack_platform::os::Hook;
use hack_platform::{TEMP, os};
use hack_source::Span;
use hack_vm::{Command, Module, NamedStatic, Op, Program, Segment};
use rustc_hash::FxHashMap;

use super::Names;
use crate::Declined;
use crate::analysis::calls::CallGraph;
use crate::ir::{Binary, Exposure, FunctionId, Hint, Packing, Static, StaticInfo, Test, Unary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Argument(u16),
    Local(u32),
    Temp(u16),
    /// THIS or THAT.
    Pointer(u16),
    Static(Static),
    This(u16),
    That(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Const(i16),
    Push(Slot),
    Pop(Slot),
    Unary(Unary),
    Binary(Binary),
    Label(Label),
    Goto(Label),
    IfGoto(Label),
    Call(FunctionId, u16),
    Return,
    Fetch(Packing),
    /// Stores a value at this offset from the address under it, which stays.
    Fill(i16),
    /// Counts a call whose work is done in its place.
    Enter(FunctionId),
    Hint(Hint),
    Delay,
    Halt,
}

impl Action {
    /// How many values it takes from the stack, and how many it leaves.
    pub fn stack_effect(self) -> (usize, usize) {
        match self {
            Action::Const(_) | Action::Push(_) | Action::Fetch(_) => (0, 1),
            Action::Pop(_) | Action::IfGoto(_) | Action::Return | Action::Delay => (1, 0),
            Action::Unary(_) => (1, 1),
            Action::Binary(_) | Action::Fill(_) => (2, 1),
            Action::Call(_, arguments) => (arguments.into(), 1),
            Action::Label(_) | Action::Goto(_) | Action::Halt => (0, 0),
            Action::Enter(_) | Action::Hint(_) => (0, 0),
        }
    }

    /// Whether a backtrace can name its place.
    pub fn may_fault(self) -> bool {
        use Slot::{That, This};
        matches!(
            self,
            Action::Call(..) | Action::Push(This(_) | That(_)) | Action::Pop(This(_) | That(_))
        )
    }

    pub fn is_control(self) -> bool {
        use Action::{Goto, Halt, IfGoto, Return};
        matches!(self, Action::Label(_) | Action::Hint(_) | Goto(_) | IfGoto(_) | Return | Halt)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    pub span: Option<Span>,
}

pub fn steps_at(
    span: Option<Span>,
    actions: impl IntoIterator<Item = Action>,
) -> impl Iterator<Item = Step> {
    actions.into_iter().map(move |action| Step { action, span })
}

#[derive(Clone, Debug, Default)]
pub struct Routine {
    pub name: String,
    /// Absent where the compiler made the function up.
    pub span: Option<Span>,
    /// Empty for a function that is missing or never called.
    pub steps: Vec<Step>,
    pub arguments: u16,
    pub locals: u32,
    pub labels: u32,
    pub built_in: bool,
    /// The numbers of the names of its arguments and of its locals.
    pub names: [Range<u32>; 2],
    /// As in [`crate::ir::Function`].
    pub runs: f32,
    pub counted: Option<f32>,
}

impl Routine {
    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    pub fn new_local(&mut self) -> Slot {
        self.locals += 1;
        Slot::Local(self.locals - 1)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Source {
    pub routines: Vec<Routine>,
    pub statics: Vec<StaticInfo>,
    /// Each static that the user has named, if code uses it.
    pub named: Vec<Option<Static>>,
    ids: FxHashMap<String, FunctionId>,
}

impl Source {
    pub fn routine(&self, id: FunctionId) -> &Routine {
        &self.routines[id.0 as usize]
    }

    pub fn routine_mut(&mut self, id: FunctionId) -> &mut Routine {
        &mut self.routines[id.0 as usize]
    }

    pub fn steps(&self) -> usize {
        self.routines.iter().map(|routine| routine.steps.len()).sum()
    }

    pub fn find(&self, name: &str) -> Option<FunctionId> {
        self.ids.get(name).copied()
    }

    /// The function of that name, which is missing until it is given steps.
    pub fn id(&mut self, name: &str) -> FunctionId {
        self.find(name).unwrap_or_else(|| {
            let id = FunctionId(self.routines.len() as u32);
            self.routines.push(Routine { name: name.into(), ..Routine::default() });
            self.ids.insert(name.into(), id);
            id
        })
    }

    /// A function of the compiler's own, written by `body` on first use.
    pub fn helper(
        &mut self,
        name: &str,
        body: impl FnOnce(&mut Routine) -> Vec<Action>,
    ) -> FunctionId {
        let id = self.id(name);
        let routine = self.routine_mut(id);
        if routine.steps.is_empty() {
            routine.built_in = true;
            routine.steps = steps_at(None, body(routine)).collect();
        }
        id
    }

    pub fn new_static(&mut self, name: String, exposure: Exposure) -> Static {
        self.statics.push(StaticInfo { name, exposure });
        Static(self.statics.len() as u32 - 1)
    }

    pub fn call_graph(&self) -> CallGraph {
        let callees = |routine: &Routine| {
            let calls = routine.steps.iter().filter_map(|step| match step.action {
                Action::Call(callee, _) => Some(callee),
                _ => None,
            });
            calls.collect()
        };
        let error = self.find(os::ERROR).filter(|&id| self.routine(id).built_in);
        CallGraph::new(self.routines.iter().map(callees).collect(), |id| Some(id) == error)
    }
}

/// Resolves names, and keeps the functions that `Sys.init` reaches.
pub fn read(program: &Program, names: &Names, named: &[NamedStatic]) -> Result<Source, Declined> {
    let mut bodies = FxHashMap::default();
    for module in &program.modules {
        for body in module.bodies() {
            if let Op::Function { name, .. } = &body[0].op {
                bodies.entry(name.as_str()).or_insert((module, body));
            }
        }
    }
    if !bodies.contains_key(os::INIT) || !bodies.contains_key(os::MAIN) {
        return Err(Declined::NoMain);
    }
    let mut reader = Reader { source: Source::default(), statics: FxHashMap::default(), names };
    reader.source.new_static("(cursor)".into(), Exposure::Observed);
    let init = FunctionId(1);
    reader.source.helper("(start-up)", |_| vec![Action::Call(init, 0), Action::Halt]);
    let mut next = reader.source.id(os::INIT);
    while let Some(routine) = reader.source.routines.get(next.0 as usize) {
        if let Some(&(module, body)) = bodies.get(routine.name.as_str()) {
            reader.function(next, module, body)?;
        }
        next.0 += 1;
    }
    let mut source = reader.source;
    for it in named {
        let id = reader.statics.get(&(it.module.as_str(), it.index)).copied();
        if let Some(StaticInfo { exposure, .. }) = id.map(|id| &mut source.statics[id.index()]) {
            *exposure =
                if it.is_preset { Exposure::Preset } else { Exposure::Named }.max(*exposure);
        }
        source.named.push(id);
    }
    share_temps(&mut source);
    Ok(source)
}

struct Reader<'a> {
    names: &'a Names,
    source: Source,
    statics: FxHashMap<(&'a str, u16), Static>,
}

impl<'a> Reader<'a> {
    fn function(
        &mut self,
        id: FunctionId,
        module: &'a Module,
        body: &[Command],
    ) -> Result<(), Declined> {
        let Op::Function { name, locals } = &body[0].op else { return Ok(()) };
        let span = Some(body[0].span);
        let mut routine =
            Routine { name: name.clone(), span, built_in: module.built_in, ..Routine::default() };
        routine.locals = (*locals).into();
        routine.names = self.names.of_function(name);
        routine.arguments = Hook::of(name).map_or(0, Hook::arguments);
        let mut labels = FxHashMap::default();
        for command in body {
            if let Op::Label(label) = &command.op {
                labels.entry(label).or_insert_with(|| routine.new_label());
            }
        }
        // The label keeps a function with no commands apart from a missing one.
        let mut opening = vec![Action::Label(routine.new_label())];
        opening.extend(tuned_opening(&mut routine));
        routine.steps.extend(steps_at(span, opening));
        for command in &body[1..] {
            let lost = || Declined::Stack { function: name.clone(), span: Some(command.span) };
            let label = |label| labels.get(label).copied().ok_or_else(lost);
            let action = match &command.op {
                Op::Push(Segment::Local, index) | Op::Pop(Segment::Local, index)
                    if index >= locals =>
                {
                    return Err(lost());
                }
                Op::Push(Segment::Constant, value) => Action::Const(*value as i16),
                Op::Push(segment, index) => Action::Push(self.slot(module, *segment, *index)),
                Op::Pop(segment, index) => Action::Pop(self.slot(module, *segment, *index)),
                Op::Add => Action::Binary(Binary::Add),
                Op::Sub => Action::Binary(Binary::Sub),
                Op::And => Action::Binary(Binary::And),
                Op::Or => Action::Binary(Binary::Or),
                Op::Eq => Action::Binary(Binary::Compare(Test::Eq)),
                Op::Gt => Action::Binary(Binary::Compare(Test::Gt)),
                Op::Lt => Action::Binary(Binary::Compare(Test::Lt)),
                Op::Neg => Action::Unary(Unary::Neg),
                Op::Not => Action::Unary(Unary::Not),
                Op::Label(name) => Action::Label(label(name)?),
                Op::Goto(name) => Action::Goto(label(name)?),
                Op::IfGoto(name) => Action::IfGoto(label(name)?),
                Op::Call { name, arguments } => Action::Call(self.source.id(name), *arguments),
                Op::Return => Action::Return,
                Op::Function { .. } => continue,
            };
            // `-5` and `true` are constants like any other.
            match (routine.steps.last_mut().map(|last| &mut last.action), action) {
                (Some(Action::Const(value)), Action::Unary(unary)) => *value = unary.apply(*value),
                _ => routine.steps.push(Step { action, span: Some(command.span) }),
            }
        }
        for step in &routine.steps {
            if let Action::Push(Slot::Argument(index)) | Action::Pop(Slot::Argument(index)) =
                step.action
            {
                routine.arguments = routine.arguments.max(index + 1);
            }
        }
        *self.source.routine_mut(id) = routine;
        Ok(())
    }

    fn slot(&mut self, module: &'a Module, segment: Segment, index: u16) -> Slot {
        match segment {
            Segment::Argument => Slot::Argument(index),
            Segment::Local | Segment::Constant => Slot::Local(index.into()),
            Segment::Temp => Slot::Temp(index),
            Segment::Pointer => Slot::Pointer(index),
            Segment::This => Slot::This(index),
            Segment::That => Slot::That(index),
            Segment::Static => {
                Slot::Static(*self.statics.entry((&module.name, index)).or_insert_with(|| {
                    self.source
                        .new_static(self.names.of_static(&module.name, index), Exposure::Private)
                }))
            }
        }
    }
}

/// Steps that answer for a function of our own OS before its Jack body is reached.
fn tuned_opening(routine: &mut Routine) -> Vec<Action> {
    let [x, y] = [0, 1].map(|index| Action::Push(Slot::Argument(index)));
    match routine.name.as_str() {
        _ if !routine.built_in => Vec::new(),
        os::DELAY => vec![x, Action::Delay, Action::Const(0), Action::Return],
        os::MULTIPLY => vec![x, y, Action::Binary(Binary::Mul), Action::Return],
        os::DIVIDE => {
            let by_zero = routine.new_label();
            let check = [y, Action::Const(0), Action::Binary(Binary::Compare(Test::Eq))];
            let quotient = [x, y, Action::Binary(Binary::Div), Action::Return];
            [&check[..], &[Action::IfGoto(by_zero)], &quotient, &[Action::Label(by_zero)]].concat()
        }
        _ => Vec::new(),
    }
}

/// `temp` is global. Compilers use it for a moment only; where code keeps a value in it across a
/// jump or a call, it becomes a static.
fn share_temps(source: &mut Source) {
    const TEMPS: u16 = TEMP.end - TEMP.start;
    let mut shared = [false; TEMPS as usize];
    for routine in &source.routines {
        let mut written = [false; TEMPS as usize];
        for step in &routine.steps {
            match step.action {
                Action::Pop(Slot::Temp(index)) => written[usize::from(index)] = true,
                Action::Push(Slot::Temp(index)) => {
                    shared[usize::from(index)] |= !written[usize::from(index)]
                }
                Action::Call(..) | Action::Label(_) => written = [false; TEMPS as usize],
                _ => {}
            }
        }
    }
    for index in (0..TEMPS).filter(|&index| shared[usize::from(index)]) {
        let id = source.new_static(format!("temp.{index}"), Exposure::Private);
        for step in source.routines.iter_mut().flat_map(|routine| &mut routine.steps) {
            if let Action::Push(slot) | Action::Pop(slot) = &mut step.action
                && *slot == Slot::Temp(index)
            {
                *slot = Slot::Static(id);
            }
        }
    }
}
