//! Correct Jack compilers, written as students write them. They share only the parser with ours.

use std::collections::HashMap;

use hack_jack::{Node, Rule, Tree};
use hack_source::{FileId, Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// The book's: `not` before each `if-goto`, `true` as `1 neg`, and an array before its index.
    Book,
    /// `else` comes first and a loop's test last, an element's value is worked out before its
    /// address, `temp 3` takes what is dropped, and objects and strings get a spare word.
    Contrary,
}

/// Each line of VM code, with its statement or its subroutine's name.
pub fn compile(sources: &Sources, file: FileId, style: Style) -> Vec<(String, Span)> {
    let tree = Tree::parse(sources, file);
    let class = child(tree.root(), Rule::class);
    let (lines, variables, owner) = Default::default();
    let mut out = Writer { style, class: child(class, Rule::name).text(), lines, variables, owner };
    for node in children(class, Rule::class_variables) {
        let is_static = child(node, Rule::storage).text() == "static";
        out.declare(node, if is_static { "static" } else { "this" });
    }
    children(class, Rule::subroutine).for_each(|node| out.subroutine(node));
    out.lines
}

fn children<'t, 'a>(node: Node<'t, 'a>, rule: Rule) -> impl Iterator<Item = Node<'t, 'a>> {
    node.children().filter(move |child| child.rule() == rule)
}

fn child<'t, 'a>(node: Node<'t, 'a>, rule: Rule) -> Node<'t, 'a> {
    children(node, rule).next().unwrap()
}

struct Writer<'a> {
    style: Style,
    class: &'a str,
    lines: Vec<(String, Span)>,
    /// By segment, each name with its type.
    variables: HashMap<&'static str, Vec<(&'a str, &'a str)>>,
    owner: Span,
}

impl<'a> Writer<'a> {
    fn code(&mut self, text: &str) {
        self.lines.extend(text.split(", ").map(|line| (line.to_owned(), self.owner)));
    }

    fn declare(&mut self, node: Node<'_, 'a>, segment: &'static str) {
        let mut type_name = "";
        for part in node.children() {
            match part.rule() {
                Rule::type_name => type_name = part.text(),
                Rule::name => {
                    self.variables.entry(segment).or_default().push((part.text(), type_name))
                }
                _ => {}
            }
        }
    }

    fn count(&self, segment: &str) -> usize {
        self.variables.get(segment).map_or(0, Vec::len)
    }

    /// Its segment and index, and its type.
    fn variable(&self, name: &str) -> Option<(String, &'a str)> {
        ["local", "argument", "this", "static"].into_iter().find_map(|segment| {
            let all = self.variables.get(segment)?;
            let index = all.iter().position(|variable| variable.0 == name)?;
            Some((format!("{segment} {index}"), all[index].1))
        })
    }

    fn subroutine(&mut self, node: Node<'_, 'a>) {
        let [kind, name, body] = [Rule::kind, Rule::name, Rule::body].map(|rule| child(node, rule));
        self.variables.remove("local");
        let object = (kind.text() == "method").then_some(("this", self.class));
        self.variables.insert("argument", object.into_iter().collect());
        self.declare(child(node, Rule::parameters), "argument");
        children(body, Rule::variables).for_each(|locals| self.declare(locals, "local"));
        self.owner = name.span();
        self.code(&format!("function {}.{} {}", self.class, name.text(), self.count("local")));
        match kind.text() {
            "method" => self.code("push argument 0, pop pointer 0"),
            "constructor" => {
                let size = self.count("this") + usize::from(self.style == Style::Contrary);
                self.code(&format!("push constant {size}, call Memory.alloc 1, pop pointer 0"));
            }
            _ => {}
        }
        self.statements(Some(child(body, Rule::statements)));
    }

    fn statements(&mut self, block: Option<Node<'_, 'a>>) {
        let outer = self.owner;
        for node in block.iter().flat_map(|it| it.children()).filter(|it| !it.rule().is_token()) {
            self.owner = node.span();
            self.statement(node);
        }
        self.owner = outer;
    }

    fn statement(&mut self, node: Node<'_, 'a>) {
        let values: Vec<_> = children(node, Rule::expression).collect();
        let mut blocks = children(node, Rule::statements);
        let (first, second, n) = (blocks.next(), blocks.next(), self.lines.len());
        let name = || child(node, Rule::name).text();
        match (node.rule(), &values[..], self.style) {
            (Rule::let_statement, &[value], _) => {
                self.expression(value);
                self.code(&format!("pop {}", self.variable(name()).unwrap().0));
            }
            (Rule::let_statement, &[index, value], Style::Book) => {
                self.address(name(), index);
                self.expression(value);
                self.code("pop temp 0, pop pointer 1, push temp 0, pop that 0");
            }
            (Rule::let_statement, &[index, value], Style::Contrary) => {
                self.expression(value);
                self.address(name(), index);
                self.code("pop pointer 1, pop that 0");
            }
            (Rule::do_statement, _, style) => {
                self.call(node);
                self.code(if style == Style::Book { "pop temp 0" } else { "pop temp 3" });
            }
            (Rule::if_statement, &[condition], style) => {
                let (test, near, far) = match style {
                    Style::Book => ("not, ", first, second),
                    Style::Contrary => ("", second, first),
                };
                self.expression(condition);
                self.code(&format!("{test}if-goto A{n}"));
                self.statements(near);
                self.code(&format!("goto B{n}, label A{n}"));
                self.statements(far);
                self.code(&format!("label B{n}"));
            }
            (Rule::while_statement, &[condition], Style::Book) => {
                self.code(&format!("label A{n}"));
                self.expression(condition);
                self.code(&format!("not, if-goto B{n}"));
                self.statements(first);
                self.code(&format!("goto A{n}, label B{n}"));
            }
            (Rule::while_statement, &[condition], Style::Contrary) => {
                self.code(&format!("goto B{n}, label A{n}"));
                self.statements(first);
                self.code(&format!("label B{n}"));
                self.expression(condition);
                self.code(&format!("if-goto A{n}"));
            }
            (_, &[value], _) => {
                self.expression(value);
                self.code("return");
            }
            _ => self.code("push constant 0, return"),
        }
    }

    fn address(&mut self, array: &str, index: Node<'_, 'a>) {
        let push = format!("push {}", self.variable(array).unwrap().0);
        if self.style == Style::Book {
            self.code(&push);
        }
        self.expression(index);
        if self.style == Style::Contrary {
            self.code(&push);
        }
        self.code("add");
    }

    fn expression(&mut self, node: Node<'_, 'a>) {
        let mut terms = children(node, Rule::term);
        self.term(terms.next().unwrap());
        for (operator, term) in children(node, Rule::operator).zip(terms) {
            self.term(term);
            self.code(match operator.text() {
                "+" => "add",
                "-" => "sub",
                "*" => "call Math.multiply 2",
                "/" => "call Math.divide 2",
                "&" => "and",
                "|" => "or",
                "<" => "lt",
                ">" => "gt",
                _ => "eq",
            });
        }
    }

    fn term(&mut self, node: Node<'_, 'a>) {
        let first = node.children().next().unwrap();
        let inner = children(node, Rule::expression).next();
        match (first.rule(), first.text(), inner) {
            (Rule::number, "32768", _) => self.code("push constant 32767, not"),
            (Rule::number, number, _) => self.code(&format!("push constant {number}")),
            (Rule::string, quoted, _) => {
                let text = &quoted[1..quoted.len() - 1];
                let room = text.encode_utf16().count() + usize::from(self.style == Style::Contrary);
                self.code(&format!("push constant {room}, call String.new 1"));
                for letter in text.encode_utf16() {
                    self.code(&format!("push constant {letter}, call String.appendChar 2"));
                }
            }
            (Rule::constant, "true", _) if self.style == Style::Book => {
                self.code("push constant 1, neg")
            }
            (Rule::constant, "true", _) => self.code("push constant 0, not"),
            (Rule::constant, "this", _) => self.code("push pointer 0"),
            (Rule::constant, ..) => self.code("push constant 0"),
            (Rule::unary, sign, _) => {
                self.term(child(node, Rule::term));
                self.code(if sign == "-" { "neg" } else { "not" });
            }
            (Rule::name, ..) if children(node, Rule::call).next().is_some() => self.call(node),
            (Rule::name, array, Some(index)) => {
                self.address(array, index);
                self.code("pop pointer 1, push that 0");
            }
            (Rule::name, name, None) => {
                self.code(&format!("push {}", self.variable(name).unwrap().0))
            }
            _ => self.expression(inner.unwrap()),
        }
    }

    fn call(&mut self, node: Node<'_, 'a>) {
        let (first, call) = (child(node, Rule::name).text(), child(node, Rule::call));
        let (object, class, name) = match (children(call, Rule::name).next(), self.variable(first))
        {
            (None, _) => (Some("pointer 0".to_owned()), self.class, first),
            (Some(name), Some((object, class))) => (Some(object), class, name.text()),
            (Some(name), None) => (None, first, name.text()),
        };
        object.iter().for_each(|object| self.code(&format!("push {object}")));
        let arguments = children(child(call, Rule::arguments), Rule::expression);
        let count = arguments.map(|it| self.expression(it)).count() + usize::from(object.is_some());
        self.code(&format!("call {class}.{name} {count}"));
    }
}
