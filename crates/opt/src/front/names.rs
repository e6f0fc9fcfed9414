//! What the source calls its variables, for the comments in a listing.

use std::ops::Range;
use std::sync::Arc;

use hack_asm::debug::{ClassVariables, Variable};
use hack_platform::os;
use rustc_hash::FxHashMap;

use crate::ir::{Name, Unit};

#[derive(Clone, Debug, Default)]
pub struct Names {
    variables: Vec<Arc<str>>,
    /// For each function, the numbers of the names of its arguments and of its locals.
    functions: FxHashMap<String, [Range<u32>; 2]>,
    classes: FxHashMap<String, Arc<ClassVariables>>,
    /// By address, the fields of the objects that are made once.
    pub fields: FxHashMap<u16, Arc<str>>,
}

impl Names {
    pub fn of(classes: Vec<Arc<ClassVariables>>) -> Names {
        let mut names = Names::default();
        for function in classes.iter().flat_map(|class| &class.functions) {
            let numbers = [&function.arguments, &function.locals].map(|list| names.add(list));
            names.functions.insert(function.name.clone(), numbers);
        }
        names.classes = classes.into_iter().map(|class| (class.name.clone(), class)).collect();
        names
    }

    fn add(&mut self, variables: &[Variable]) -> Range<u32> {
        let first = self.variables.len() as u32;
        self.variables.extend(variables.iter().map(|variable| variable.name.as_str().into()));
        first..self.variables.len() as u32
    }

    pub fn variable(&self, name: Name) -> Arc<str> {
        self.variables[name.index()].clone()
    }

    pub fn of_function(&self, function: &str) -> [Range<u32>; 2] {
        self.functions.get(function).cloned().unwrap_or_default()
    }

    /// VM code has only numbers for its statics.
    pub fn of_static(&self, class: &str, index: u16) -> String {
        match self.classes.get(class).and_then(|it| it.statics.get(usize::from(index))) {
            Some(variable) => format!("{class}.{}", variable.name),
            None => format!("{class}.{index}"),
        }
    }

    /// `objects` has, by function, the address of its class's only object.
    pub fn place_objects(&mut self, unit: &Unit, objects: &[Option<i16>]) {
        let placed = unit
            .functions
            .iter()
            .zip(objects)
            .filter_map(|(it, &at)| Some((os::class_of(&it.name), at?)));
        for (class, address) in placed {
            let fields = self.classes.get(class).into_iter().flat_map(|it| &it.fields);
            for (address, field) in (address as u16..=u16::MAX).zip(fields) {
                self.fields
                    .entry(address)
                    .or_insert_with(|| format!("{class}.{}", field.name).into());
            }
        }
    }
}
