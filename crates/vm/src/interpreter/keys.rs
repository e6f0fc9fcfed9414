//! What a read of the keyboard gives.

#[derive(Default)]
pub(super) struct Keys {
    held: u16,
    /// Replaces the held key: codes with the reads left of each, the next one last.
    script: Option<Vec<(u16, u64)>>,
    pub reads: u64,
}

impl Keys {
    pub fn hold(&mut self, code: u16) {
        *self = Keys { held: code, script: None, reads: self.reads };
    }

    pub fn play(&mut self, script: impl IntoIterator<Item = (u16, u64)>) {
        let runs = self.script.insert(script.into_iter().filter(|&(_, reads)| reads > 0).collect());
        runs.reverse();
    }

    pub fn upcoming(&self) -> u16 {
        self.script.as_ref().map_or(self.held, |runs| runs.last().map_or(0, |&(code, _)| code))
    }

    /// Nothing, once the script is used up.
    pub fn read(&mut self) -> Option<u16> {
        let code = self.upcoming();
        if let Some(runs) = &mut self.script {
            runs.last_mut()?.1 -= 1;
            runs.pop_if(|&mut (_, reads)| reads == 0);
        }
        self.reads += 1;
        Some(code)
    }
}
