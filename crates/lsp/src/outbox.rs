//! The messages that go to the editor.

use serde::Serialize;
use serde_json::{Value, json};

use crate::Host;
use crate::requests::{Answer, Refusal};

pub struct Outbox<'h> {
    host: &'h dyn Host,
    /// How many requests we have made.
    asked: u32,
}

impl<'h> Outbox<'h> {
    pub fn new(host: &'h dyn Host) -> Self {
        Self { host, asked: 0 }
    }

    pub fn respond(&self, id: impl Serialize, answer: Answer) {
        let mut message = json!({ "id": id });
        match answer {
            Ok(result) => message["result"] = result,
            Err(Refusal(code, why)) => {
                message["error"] = json!({ "code": code as i32, "message": why })
            }
        }
        self.send(message);
    }

    pub fn tell(&self, method: &str, params: impl Serialize) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// No answer matters to us.
    pub fn ask(&mut self, method: &str, params: Option<Value>) {
        self.asked += 1;
        let mut request = json!({ "id": self.asked, "method": method });
        params.into_iter().for_each(|params| request["params"] = params);
        self.send(request);
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.host.send(&message.to_string());
    }
}
