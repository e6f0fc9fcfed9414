//! Subroutines whose whole body is a recipe.

use crate::dice::Dice;
use crate::model::*;
use crate::recipe::Recipe;
use crate::subroutine::{Plan, Writer};
use crate::text::Text;

/// What one call may take, with all the calls that it leads to.
const OUTLINE_TIME: i32 = 12_000;

pub struct Outline {
    pub parameters: Vec<(&'static str, Type)>,
    pub result: Option<Type>,
    /// One for each subroutine. `$self` calls the same one, and `$other` the next.
    pub bodies: Vec<String>,
    /// How often a line may run for one call from outside.
    pub turns: i32,
    /// How many recursive calls may be under way.
    pub levels: i32,
}

impl Outline {
    pub fn plain(
        parameters: Vec<(&'static str, Type)>,
        result: Option<Type>,
        body: &str,
        turns: i32,
    ) -> Self {
        Self { parameters, result, bodies: vec![body.to_owned()], turns, levels: 0 }
    }

    /// Gives the subroutines' text, and the first one, which alone is called from outside.
    pub fn write(&self, dice: &Dice, world: &World, class: usize, kind: Kind) -> (Text, Signature) {
        let name = |member: usize| {
            format!("g{}{}", world.callable.len(), "b".repeat(member % self.bodies.len()))
        };
        let callee = |member| match kind {
            Kind::Method => name(member),
            _ => format!("{}.{}", world.classes[class].name, name(member)),
        };
        let signature = |member, needs| Signature {
            class,
            name: name(member),
            kind,
            parameters: self.parameters.iter().map(|&(_, ty)| ty).collect(),
            result: self.result,
            is_recursive: false,
            needs,
        };
        let (mut text, mut needs) = (Text::default(), Needs::default());
        for (member, body) in self.bodies.iter().enumerate() {
            let signature = &signature(member, Needs::default());
            let mut writer = Writer::new(dice, world, Plan::small(signature, OUTLINE_TIME));
            let variable = |&(name, ty): &(&str, Type)| match ty {
                // The recursion's end depends on it, and may take it out of its bounds.
                Type::Within(_) => Variable::new(name, Type::Int, Home::Frame).locked(),
                _ => Variable::new(name, ty, Home::Frame),
            };
            writer.heading(self.parameters.iter().map(variable).collect());
            let recipe = Recipe::new(dice, body).with("self", callee(member));
            writer.follow_anyway(recipe.with("other", callee(member + 1)), self.turns);
            let (own_text, own_needs) = writer.close();
            text.append(own_text);
            needs = needs.max(own_needs);
        }
        needs.stack_below += needs.frame * self.levels;
        (text, signature(0, needs))
    }
}
