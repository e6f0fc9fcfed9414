//! What the names in an expression mean. A program's own come before the debugger's.

use hack_asm::debug::Variable;
use hack_asm::{SymbolKind, predefined, predefined_names};
use hack_platform::{ARG, LCL, SCREEN, TEMP, THAT, THIS, os};

use super::{Home, Node, Place};
use crate::code::suggestion;
use crate::{Function, Result, View};

pub(super) struct Names<'a> {
    pub view: &'a View<'a>,
    pub function: Option<&'a Function>,
}

fn named(home: Home, type_name: &str) -> Node {
    Node::Named(home, type_name.to_owned())
}

/// Of two with one name the compiler takes the later.
fn find<'a>(variables: &'a [Variable], name: &str) -> Option<(u16, &'a str)> {
    let index = variables.iter().rposition(|variable| variable.name == name)?;
    Some((index as u16, &variables[index].type_name))
}

impl Names<'_> {
    /// A name, with any `.field`s after it.
    pub fn value(&self, path: &str) -> Result<Node> {
        if let Some(node) = self.symbol(path) {
            return Ok(node);
        }
        let mut parts = path.split('.');
        let first = parts.next().unwrap_or_default();
        let own = self.variable(first).or_else(|| self.built_in(first));
        let start = own.or_else(|| self.static_of(first, parts.next()?));
        let start = start.ok_or_else(|| self.unknown(path))?;
        Ok(parts.fold(start, |object, field| Node::Field(object.into(), field.to_owned())))
    }

    pub fn call(&self, path: &str, arguments: Vec<Node>) -> Result<Node> {
        let (owner, name) = path.rsplit_once('.').unwrap_or(("", path));
        let class = self.function.map_or("", |function| os::class_of(&function.name));
        let full_name = format!("{}.{name}", if owner.is_empty() { class } else { owner });
        let object = match self.view.code.function(&full_name) {
            Some(function) if owner.is_empty() && function.is_method() => self.value("this")?,
            Some(_) if self.variable(owner).is_none() => {
                return Ok(Node::Call(full_name, arguments));
            }
            _ => self.value(owner).map_err(|_| {
                let help = suggestion(&full_name, self.view.code.location_names());
                format!("the program has no function `{full_name}`{help}")
            })?,
        };
        Ok(Node::Method(name.to_owned(), [vec![object], arguments].concat()))
    }

    pub fn in_segment(&self, segment: &str, index: u16) -> Result<Node> {
        let word = match segment {
            "static" => self.function.and_then(|it| self.static_word(&it.module, index, "int")),
            _ => self.base(segment).map(|it| Node::Element(it.into(), Node::number(index).into())),
        };
        word.ok_or_else(|| format!("there is no `{segment} {index}` here"))
    }

    fn symbol(&self, name: &str) -> Option<Node> {
        let (_, kind, value) = self.view.code.symbols.iter().find(|(it, ..)| it == name)?;
        Some(match kind {
            SymbolKind::Label => Node::number(*value),
            SymbolKind::Variable => named(Home::Place(Place::in_ram(*value)), "int"),
        })
    }

    /// In the order in which the compiler looks.
    fn variable(&self, name: &str) -> Option<Node> {
        let function = self.function?;
        let (variables, class) = function.variables().zip(function.class())?;
        let object = if function.is_method() { Home::Receiver } else { Home::Base(THIS) };
        let this = variables.has_object.then(|| named(object, &class.name));
        if name == "this" {
            return this;
        }
        let in_frame = |register, variables| {
            find(variables, name).map(|(index, it)| named(Home::InFrame(register, index), it))
        };
        let field =
            || find(&class.fields, name).and(this).map(|it| Node::Field(it.into(), name.into()));
        (in_frame(ARG, &variables.arguments))
            .or_else(|| in_frame(LCL, &variables.locals))
            .or_else(field)
            .or_else(|| self.static_of(&class.name, name))
    }

    /// `Game.score`, or `Game.3` as the book's translator names a static.
    fn static_of(&self, class: &str, name: &str) -> Option<Node> {
        if let Ok(index) = name.parse() {
            return self.static_word(class, index, "int");
        }
        let (index, type_name) = find(&self.view.code.class(class)?.statics, name)?;
        // One that no code names has no word, and is 0 for ever.
        self.static_word(class, index, type_name).or(Some(named(Home::Constant(0), type_name)))
    }

    fn static_word(&self, module: &str, index: u16, type_name: &str) -> Option<Node> {
        let address = self.view.machine.vm()?.static_address(module, index)?;
        Some(named(Home::Place(Place::Word(address)), type_name))
    }

    /// Where a segment starts.
    fn base(&self, segment: &str) -> Option<Node> {
        let home = match segment {
            "local" => Home::Base(LCL),
            "argument" => Home::Base(ARG),
            "this" => Home::Base(THIS),
            "that" => Home::Base(THAT),
            "pointer" => Home::Constant(THIS.into()),
            "temp" => Home::Constant(TEMP.start),
            _ => return None,
        };
        Some(named(home, "int"))
    }

    /// gdb's `$` may stand before a register, which may then be in small letters.
    fn built_in(&self, name: &str) -> Option<Node> {
        let register = name.strip_prefix('$').map(str::to_uppercase);
        let place = |place| named(Home::Place(place), "int");
        let is_rom = self.view.code.is_rom();
        let is_jack = self.function.is_some_and(|function| function.variables().is_some());
        Some(match register.as_deref().unwrap_or(name) {
            "true" => named(Home::Constant(u16::MAX), "boolean"),
            "false" => named(Home::Constant(0), "boolean"),
            "null" | "RAM" => Node::number(0),
            "SCREEN" => Node::number(SCREEN),
            "PC" => place(Place::Pc),
            "A" if is_rom => place(Place::A),
            "D" if is_rom => place(Place::D),
            "M" if is_rom => Node::Element(Node::number(0).into(), place(Place::A).into()),
            "this" if is_jack => return None,
            name => {
                predefined(name).map(|it| place(Place::Word(it))).or_else(|| self.base(name))?
            }
        })
    }

    fn unknown(&self, path: &str) -> String {
        let code = self.view.code;
        let first = path.split('.').next().unwrap_or_default();
        let class = self.function.and_then(Function::class);
        if code.function(path).is_some() {
            return format!("`{path}` is a function; call it with `( )`");
        } else if first == "this" || class.is_some_and(|it| find(&it.fields, first).is_some()) {
            return format!("`{first}` needs an object, and a function has none");
        }
        let words = if code.class(first).is_some() { 2 } else { 1 };
        let name = path.split('.').take(words).collect::<Vec<_>>().join(".");
        let known = known_names(self.view, self.function);
        let help = suggestion(&name, known.iter().map(String::as_str));
        match self.function.filter(|function| function.locals.is_some() && words == 1) {
            Some(function) => format!("there is no `{name}` in {}{help}", function.name),
            None => format!("there is no `{name}` in the program{help}"),
        }
    }
}

/// What an expression may start with in `function`.
pub(crate) fn known_names(view: &View<'_>, function: Option<&Function>) -> Vec<String> {
    let code = view.code;
    let mut names: Vec<String> = code.symbols.iter().map(|(name, ..)| name.clone()).collect();
    if let Some((variables, class)) = function.and_then(|it| it.variables().zip(it.class())) {
        let fields = class.fields.iter().filter(|_| variables.has_object);
        let own = variables.arguments.iter().chain(&variables.locals).chain(&class.statics);
        names.extend(own.chain(fields).map(|variable| variable.name.clone()));
    } else {
        names.extend(predefined_names().chain(["RAM", "PC"]).map(str::to_owned));
    }
    for class in &code.classes {
        names.extend(class.statics.iter().map(|it| format!("{}.{}", class.name, it.name)));
    }
    names
}
