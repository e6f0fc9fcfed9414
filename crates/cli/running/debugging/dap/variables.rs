//! The editor's tree of scopes and variables. Its numbers hold until the program next stops.

use hack_debugger::{Frame, Language, View};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::wire::{Answer, Request, output};
use crate::running::debugging::Subject;

type Value = hack_debugger::Value;

#[derive(Clone, PartialEq)]
enum Scope {
    Locals,
    Fields,
    Statics,
    Registers,
    Segment(&'static str),
}

#[derive(Clone, PartialEq)]
enum Holder {
    Scope(Scope, Frame),
    /// An object or an array, with the expression that leads to it.
    Value(Value, String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Member {
    pub variables_reference: Option<usize>,
    pub name: String,
}

#[derive(Default)]
pub(super) struct Variables {
    /// By their numbers, from 1.
    holders: Vec<Holder>,
}

/// Makes the request's frame, or the innermost, the one that expressions see.
pub(super) fn select_frame(request: &Request, subject: &mut Subject<'_>) -> Answer<Frame> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct InFrame {
        frame_id: Option<usize>,
    }
    let id = request.arguments::<InFrame>()?.frame_id;
    subject.debugger.select(id.unwrap_or(1).saturating_sub(1))?;
    Ok(*subject.debugger.frame().1)
}

fn view<'a>(subject: &'a Subject<'_>) -> View<'a> {
    subject.debugger.view(&subject.run.session)
}

impl Holder {
    fn members(&self, view: &View<'_>) -> Vec<(String, Value)> {
        match self {
            Holder::Value(value, _) => view.parts(value),
            Holder::Scope(Scope::Locals, frame) => {
                [view.arguments(frame), view.locals(frame)].concat()
            }
            Holder::Scope(Scope::Fields, frame) => {
                view.evaluate("this", frame).map(|this| view.parts(&this)).unwrap_or_default()
            }
            Holder::Scope(Scope::Statics, frame) => view.statics(frame),
            Holder::Scope(Scope::Registers, frame) => view.registers(frame),
            Holder::Scope(Scope::Segment(name), frame) => {
                let mut segments = view.segments(frame).into_iter();
                segments.find(|(it, _)| it == name).map(|(_, words)| words).unwrap_or_default()
            }
        }
    }

    /// The expression for a member.
    fn path(&self, name: &str) -> String {
        match self {
            Holder::Value(_, path) if name.starts_with('[') => format!("{path}{name}"),
            Holder::Value(_, path) => format!("{path}.{name}"),
            Holder::Scope(..) => name.to_owned(),
        }
    }
}

impl Variables {
    fn number(&mut self, holder: Holder) -> usize {
        self.holders.push(holder);
        self.holders.len()
    }

    fn holder(&self, number: Option<usize>) -> Answer<Holder> {
        let holder = number.and_then(|number| self.holders.get(number.checked_sub(1)?));
        holder.cloned().ok_or_else(|| "these variables are of an earlier stop".into())
    }

    /// With the value's text under `key`.
    fn describe(&mut self, view: &View<'_>, key: &str, value: &Value, path: &str) -> Json {
        let has_parts = !view.parts(value).is_empty();
        let number = has_parts.then(|| self.number(Holder::Value(value.clone(), path.to_owned())));
        json!({ key: view.show(value), "type": value.type_name, "variablesReference": number.unwrap_or(0) })
    }

    pub fn scopes(&mut self, request: &Request, subject: &mut Subject<'_>) -> Answer {
        let frame = select_frame(request, subject)?;
        let view = view(subject);
        let scopes = match view.function(&frame).map(|function| function.language) {
            Some(Language::Jack) => {
                vec![
                    ("Locals", Scope::Locals),
                    ("Fields", Scope::Fields),
                    ("Statics", Scope::Statics),
                ]
            }
            Some(Language::Vm) => {
                let all = view.segments(&frame).into_iter().map(|(it, _)| (it, Scope::Segment(it)));
                all.chain([("Registers", Scope::Registers)]).collect()
            }
            _ => vec![("Registers", Scope::Registers), ("Variables", Scope::Locals)],
        };
        let described = scopes.into_iter().enumerate().filter_map(|(index, (name, scope))| {
            let holder = Holder::Scope(scope, frame);
            let number =
                (index == 0 || !holder.members(&view).is_empty()).then(|| self.number(holder))?;
            Some(json!({ "name": name, "variablesReference": number, "expensive": false }))
        });
        Ok(json!({ "scopes": described.collect::<Json>() }))
    }

    pub fn list(&mut self, request: &Request, subject: &Subject<'_>) -> Answer {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Page {
            variables_reference: usize,
            start: Option<usize>,
            count: Option<usize>,
        }
        let Page { variables_reference, start, count } = request.arguments()?;
        let (holder, view) = (self.holder(Some(variables_reference))?, view(subject));
        let members = holder.members(&view).into_iter().skip(start.unwrap_or(0));
        let described =
            members.take(count.filter(|&it| it > 0).unwrap_or(usize::MAX)).map(|(name, value)| {
                let path = holder.path(&name);
                let mut object = self.describe(&view, "value", &value, &path);
                (object["name"], object["evaluateName"]) = (name.into(), path.into());
                object
            });
        Ok(json!({ "variables": described.collect::<Json>() }))
    }

    /// A member's expression and value.
    pub fn find(&self, member: &Member, subject: &Subject<'_>) -> Answer<(String, Value)> {
        let holder = self.holder(member.variables_reference)?;
        let found = holder.members(&view(subject)).into_iter().rfind(|(it, _)| *it == member.name);
        let (name, value) = found.ok_or_else(|| format!("there is no `{}` here", member.name))?;
        Ok((holder.path(&name), value))
    }

    pub fn evaluate(&mut self, request: &Request, text: &str, subject: &mut Subject<'_>) -> Answer {
        let frame = select_frame(request, subject)?;
        let view = view(subject);
        Ok(self.describe(&view, "result", &view.evaluate(text, &frame)?, text))
    }

    pub fn set(&mut self, request: &Request, subject: &mut Subject<'_>) -> Answer {
        let member: Member = request.arguments()?;
        let (path, target) = self.find(&member, subject)?;
        let frame = match self.holder(member.variables_reference)? {
            Holder::Scope(_, frame) => frame,
            Holder::Value(..) => *subject.debugger.frame().1,
        };
        self.assign(request, subject, (&path, target), &frame)
    }

    pub fn set_expression(&mut self, request: &Request, subject: &mut Subject<'_>) -> Answer {
        let text = request.arguments::<super::Evaluation>()?.expression;
        let frame = select_frame(request, subject)?;
        let target = view(subject).evaluate(&text, &frame)?;
        self.assign(request, subject, (&text, target), &frame)
    }

    fn assign(
        &mut self,
        request: &Request,
        subject: &mut Subject<'_>,
        (path, target): (&str, Value),
        frame: &Frame,
    ) -> Answer {
        #[derive(Deserialize)]
        struct New {
            value: String,
        }
        let word = view(subject).evaluate(&request.arguments::<New>()?.value, frame)?.word;
        output("console", subject.debugger.set(&mut subject.run.session, (path, &target), word)?);
        Ok(self.describe(&view(subject), "value", &Value { word, ..target }, path))
    }
}
