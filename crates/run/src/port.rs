//! Answers a run's requests, from the devices or from a recording.

use hack_devices::Devices;
use hack_machine::{Machine, Replies, Stop};
use hack_platform::device::{Operation, Request};

use crate::FaultReport;
use crate::dead_end::DeadEnd;
use crate::observer::{End, Leg, Observer, Verdict};
use crate::polling::Polling;
use crate::replies::MOST_CHANGES;

pub(crate) struct Port {
    pub devices: Devices,
    /// In a replay. The devices then only show and sound.
    recorded: Option<Replies>,
    polling: Polling,
    /// Unless something else will end the run.
    dead_end: Option<DeadEnd>,
    /// The last answer to each operation.
    answers: [u16; Operation::COUNT],
    /// The stretch under way, if loops may be skipped in it.
    pub leg: Option<Leg>,
    pub is_used: bool,
    /// Whether the last request may have taken the host a while.
    pub was_slow: bool,
}

impl Port {
    pub fn new(devices: Devices, recorded: Option<Replies>, is_unbounded: bool) -> Self {
        let (polling, answers) = Default::default();
        Self {
            devices,
            recorded,
            polling,
            dead_end: is_unbounded.then(DeadEnd::default),
            answers,
            leg: None,
            is_used: false,
            was_slow: false,
        }
    }

    /// Whether an operation waits on a link that is down.
    pub fn is_in_vain(&self, operation: Operation) -> bool {
        self.recorded.is_none() && self.devices.link.is_in_vain(operation)
    }

    /// Gives the end of the run, if there can be no reply.
    fn serve(&mut self, machine: &mut dyn Machine, request: Request) -> Option<End> {
        use Operation::{Close, CountFiles, Create, Open};
        let operation = request.operation;
        let is_in_vain = self.is_in_vain(operation);
        if self.dead_end.as_mut().is_some_and(|it| it.is_reached(machine, is_in_vain)) {
            return Some(End::Fault(FaultReport::no_partner(machine)));
        }
        let is_poll = self.devices.steady_answer(operation, machine.cycles()).is_some();
        if let Some(leg) = self.leg.filter(|_| is_poll) {
            let devices = self.recorded.is_none().then_some(&self.devices);
            self.polling.skip(machine, &leg, devices);
        }
        let answer = match machine.input().next_reply(operation) {
            Some(answer) => {
                self.devices.replay(request, machine.cycles());
                answer
            }
            None if self.recorded.is_some() => return Some(End::NoReply(operation)),
            None if machine.input().kept_replies() >= MOST_CHANGES => {
                return Some(End::RecordingFull);
            }
            None => {
                let answer = self.devices.answer(request, machine.ram(), machine.cycles());
                machine.input_mut().reply(operation, answer);
                self.was_slow = matches!(operation, Open | Create | Close | CountFiles);
                answer
            }
        };
        if std::mem::replace(&mut self.answers[operation.index()], answer) != answer || !is_poll {
            self.polling.forget();
        }
        None
    }
}

impl Observer for Port {
    fn start(&mut self, machine: &mut dyn Machine) {
        self.devices.reset();
        self.polling.forget();
        machine.input_mut().play_replies(self.recorded.clone().unwrap_or_default());
    }

    fn prepare(&mut self, _: &mut dyn Machine, leg: &mut Leg) {
        leg.stop_at.request = true;
    }

    fn observe(&mut self, machine: &mut dyn Machine, stop: &Stop) -> Option<Verdict> {
        match *stop {
            Stop::Request(request) => {
                self.is_used = true;
                return self.serve(machine, request).map(Verdict::End);
            }
            Stop::Limit | Stop::KeyRead => {}
            _ => self.polling.forget(),
        }
        None
    }
}
