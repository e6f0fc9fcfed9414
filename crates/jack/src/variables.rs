//! The names and types of a class's variables, for the debug map.

use hack_asm::debug::{ClassVariables, FunctionVariables, StatementStart, Variable};

use crate::resolve::{Names, Scope, Table};
use crate::syntax::ast::{Kind, Name};

/// `starts` has the statements of each subroutine.
pub fn of(names: &Names<'_>, starts: Vec<Vec<StatementStart>>) -> ClassVariables {
    let class = names.class.name.text;
    let function = |(scope, statements): (Scope<'_>, _)| {
        let this = Name { text: "this", ..scope.subroutine.name };
        let object = (scope.subroutine.kind == Kind::Method).then(|| variable(this, class));
        FunctionVariables {
            name: scope.full_name(),
            arguments: object.into_iter().chain(listed(scope.parameters)).collect(),
            locals: listed(scope.locals).collect(),
            result: scope.subroutine.result.text.to_owned(),
            has_object: scope.subroutine.kind != Kind::Function,
            statements,
        }
    };
    ClassVariables {
        name: class.to_owned(),
        fields: listed(&names.fields).collect(),
        statics: listed(&names.statics).collect(),
        functions: names.scopes().zip(starts).map(function).collect(),
    }
}

fn listed(table: &Table<'_>) -> impl Iterator<Item = Variable> {
    table.slots.iter().map(|slot| variable(slot.variable.name, slot.variable.type_name.text))
}

fn variable(name: Name<'_>, type_name: &str) -> Variable {
    Variable { name: name.text.to_owned(), type_name: type_name.to_owned(), span: name.span }
}
