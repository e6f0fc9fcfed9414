//! The builds of an editor. They are those of any command, but skip the work that an edit has not
//! undone, and can be asked what a name means.

use hack_assets::Packed;
use hack_jack::view::{View, with_view};
use hack_jack::{Input, Trees};
use hack_source::Sources;
use hack_vm::Module;

use crate::{Build, Os};

/// What one build of a program leaves to the next.
#[derive(Clone, Debug, Default)]
pub struct Memo {
    pub(crate) trees: Trees,
    pub(crate) packed: Packed,
    jack: Vec<Input>,
    vm: Vec<Module>,
}

impl Memo {
    /// Keeps what the Jack compiler is given.
    pub(crate) fn note(&mut self, sources: &Sources, jack: &[Input], vm: &[Module]) {
        self.trees.update(sources, jack);
        (self.jack, self.vm) = (jack.to_vec(), vm.to_vec());
    }
}

impl<'a> Build<'a> {
    /// `memo` is from an earlier build of the program, or is empty.
    pub fn for_editor(os: &'a Os, memo: Memo) -> Self {
        Self { memo: Some(Memo { jack: Vec::new(), vm: Vec::new(), ..memo }), ..Self::new(os) }
    }

    pub fn into_memo(self) -> Memo {
        self.memo.unwrap_or_default()
    }

    /// Gives `look` the Jack of an editor's build, whether or not that has failed.
    pub fn view<T>(&self, look: impl for<'v> FnOnce(View<'v>) -> T) -> T {
        let none = Memo::default();
        let Memo { trees, jack, vm, .. } = self.memo.as_ref().unwrap_or(&none);
        with_view(&self.sources, jack, vm, trees, look)
    }
}
