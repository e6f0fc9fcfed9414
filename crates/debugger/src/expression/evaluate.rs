//! The value of an expression. Nothing in the machine changes: calls run on a copy.

use hack_asm::debug::ClassVariables;
use hack_machine::{NoValue, Trial};
use hack_platform::{ARG, HEAP, KEYBOARD, os};
use hack_source::counted;

use super::{Home, Node, Place, Value};
use crate::code::suggestion;
use crate::{Frame, Function, Result, View};

pub(super) struct Evaluator<'a> {
    view: &'a View<'a>,
    frame: &'a Frame,
    trial: Option<Trial<'a>>,
    pub read: Vec<Place>,
}

fn truth(holds: bool) -> Value {
    Value::new(u16::from(holds).wrapping_neg(), "boolean")
}

impl<'a> Evaluator<'a> {
    pub fn new(view: &'a View<'a>, frame: &'a Frame) -> Self {
        Self { view, frame, trial: None, read: Vec::new() }
    }

    pub fn home(&mut self, home: Home) -> (u16, Option<Place>) {
        let place = match home {
            Home::Constant(word) => return (word, None),
            Home::Base(register) => return (self.frame.register(register), None),
            Home::Receiver => return (self.home(Home::InFrame(ARG, 0)).0, None),
            Home::Place(place) => place,
            Home::InFrame(register, index) => {
                Place::in_ram(self.frame.register(register).wrapping_add(index))
            }
        };
        self.read.push(place);
        (self.view.read(place), Some(place))
    }

    pub fn value(&mut self, node: &Node) -> Result<Value> {
        match node {
            Node::Named(home, type_name) => {
                let (word, place) = self.home(*home);
                Ok(Value { word, place, type_name: type_name.clone() })
            }
            Node::Signed(sign, inner) => signed(*sign, self.value(inner)?),
            Node::Binary(left, operator, right) => match (self.value(left)?, operator.as_str()) {
                (Value { word: 0, .. }, "&&") => Ok(truth(false)),
                (Value { word: 1.., .. }, "||") => Ok(truth(true)),
                (left, operator) => binary(&left, operator, &self.value(right)?),
            },
            Node::Element(array, index) => {
                let (array, index) = (self.value(array)?, self.value(index)?.word);
                match array.word {
                    0 if array.type_name == os::ARRAY && index < HEAP => {
                        Err("the array is null".into())
                    }
                    start if array.type_name == os::ARRAY => {
                        self.word(start, index, Value::UNTYPED)
                    }
                    start => self.word(start, index, "int"),
                }
            }
            Node::Field(object, name) => {
                let object = self.value(object)?;
                self.field(&object, name)
            }
            Node::Call(name, arguments) => {
                let arguments = self.values(arguments)?;
                self.call(name, &arguments)
            }
            Node::Method(name, arguments) => {
                let arguments = self.values(arguments)?;
                let object = &arguments[0];
                if object.word == 0 {
                    return Err(format!("null has no method `{name}`"));
                }
                let declared = self.view.class_of(object).map(|_| object.clone());
                let object =
                    declared.or_else(|| self.view.as_pointer(object)).unwrap_or(object.clone());
                self.call(&format!("{}.{name}", object.type_name), &arguments)
            }
        }
    }

    fn values(&mut self, nodes: &[Node]) -> Result<Vec<Value>> {
        nodes.iter().map(|node| self.value(node)).collect()
    }

    fn word(&mut self, start: u16, index: u16, type_name: &str) -> Result<Value> {
        let address = start.wrapping_add(index);
        if address > KEYBOARD {
            return Err(format!("there is no memory at address {}", address as i16));
        }
        self.read.push(Place::Word(address));
        Ok(self.view.value_at(Place::Word(address), type_name))
    }

    fn field(&mut self, object: &Value, name: &str) -> Result<Value> {
        let found = || self.view.class_of(&self.view.as_pointer(object)?);
        let class: Option<&ClassVariables> = self.view.class_of(object).or_else(found);
        let Some(class) = class else {
            return Err(format!(
                "{} is not an object, so it has no `{name}`",
                self.view.brief(object)
            ));
        };
        let Some(index) = class.fields.iter().rposition(|field| field.name == name) else {
            let help = suggestion(name, class.fields.iter().map(|field| field.name.as_str()));
            return Err(format!("{} has no field `{name}`{help}", class.name));
        };
        match object.word {
            0 => Err(format!("null has no field `{name}`")),
            start => self.word(start, index as u16, &class.fields[index].type_name),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        let missing = || format!("the program has no function `{name}`");
        let function = self.view.code.function(name).ok_or_else(missing)?;
        let vm = self.view.machine.vm().ok_or_else(missing)?;
        if let Some(declared) = function.variables()
            && declared.arguments.len() != arguments.len()
        {
            let count = declared.arguments.len() - usize::from(function.is_method());
            let object = if function.is_method() { "an object and " } else { "" };
            return Err(format!("`{name}` takes {object}{}", counted(count, "argument")));
        }
        let words: Vec<u16> = arguments.iter().map(|argument| argument.word).collect();
        match self.trial.get_or_insert_with(|| vm.trial()).call(name, &words) {
            Ok(word) => Ok(Value::new(word, result_type(function, word, self.view))),
            Err(NoValue::Missing) => Err(missing()),
            Err(NoValue::Endless) => Err(format!("`{name}` takes too long")),
            Err(NoValue::Stopped) => {
                Err(format!("`{name}` gives no value: it faults, halts, waits or takes input"))
            }
        }
    }
}

/// A block that the call has made is gone with the copy, and only its address is left.
fn result_type<'a>(function: &'a Function, word: u16, view: &View<'_>) -> &'a str {
    let declared = function.variables().map_or("int", |it| it.result.as_str());
    let is_pointer = declared == os::ARRAY || view.code.class(declared).is_some();
    if is_pointer && word != 0 && view.heap.words_from(word).is_none() { "int" } else { declared }
}

fn signed(sign: char, value: Value) -> Result<Value> {
    Ok(match (sign, value.place) {
        ('-', _) => Value::new(value.word.wrapping_neg(), "int"),
        ('~', _) if value.type_name == "boolean" => Value::new(!value.word, "boolean"),
        ('~', _) => Value::new(!value.word, "int"),
        ('!', _) => truth(value.word == 0),
        (_, Some(Place::Word(address @ ..=KEYBOARD))) => Value::new(address, "int"),
        _ => return Err("`&` needs a word of memory".into()),
    })
}

fn binary(left: &Value, operator: &str, right: &Value) -> Result<Value> {
    let (x, y) = (left.word as i16, right.word as i16);
    let number = |it: i16| Value::new(it as u16, "int");
    let is_logic = left.type_name == "boolean" && right.type_name == "boolean";
    let bits = |it: i16| if is_logic { Value::new(it as u16, "boolean") } else { number(it) };
    Ok(match operator {
        "+" => number(x.wrapping_add(y)),
        "-" => number(x.wrapping_sub(y)),
        "*" => number(x.wrapping_mul(y)),
        "/" if y == 0 => return Err("division by zero".into()),
        "/" => number(x.wrapping_div(y)),
        "&" => bits(x & y),
        "|" => bits(x | y),
        "<" => truth(x < y),
        ">" => truth(x > y),
        "<=" => truth(x <= y),
        ">=" => truth(x >= y),
        "!=" => truth(x != y),
        "&&" | "||" => truth(y != 0),
        _ => truth(x == y),
    })
}
