//! Trees that are kept from one build to the next, for an editor.

use std::sync::Arc;

use hack_source::{FileId, Sources};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::tree::Element;
use super::{Text, Tree, reparse};
use crate::Input;

/// By the files' names.
#[derive(Clone, Debug, Default)]
pub struct Trees(FxHashMap<String, Kept>);

#[derive(Clone, Debug)]
struct Kept {
    text: Arc<str>,
    elements: Arc<Vec<Element>>,
}

impl Trees {
    /// Parses what has changed in `inputs`, and forgets all other files.
    pub fn update(&mut self, sources: &Sources, inputs: &[Input]) {
        let current = |&Input { file, .. }: &Input| {
            let (name, text) = (sources.name(file), sources.text(file));
            let kept = match self.0.get(name) {
                Some(kept) if *kept.text == *text => kept.clone(),
                earlier => {
                    let mended =
                        earlier.and_then(|it| reparse::elements(&it.text, &it.elements, text));
                    let elements =
                        mended.map_or_else(|| Tree::parse(sources, file).elements, Arc::new);
                    Kept { text: text.into(), elements }
                }
            };
            (name.to_owned(), kept)
        };
        self.0 = inputs.par_iter().map(current).collect();
    }

    pub(crate) fn get<'a>(&self, sources: &'a Sources, file: FileId) -> Option<Tree<'a>> {
        let text = sources.text(file);
        let kept = self.0.get(sources.name(file)).filter(|kept| *kept.text == *text)?;
        Some(Tree { text: Text { file, text }, elements: kept.elements.clone() })
    }
}
