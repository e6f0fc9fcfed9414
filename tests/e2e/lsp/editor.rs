//! An editor for `hack lsp` to serve. It counts lines and columns with code of its own.

#![allow(dead_code, reason = "the benchmark uses a part")]

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use crate::common::{Background, HACK, Scratch};

/// Marks the cursor in a piece of text.
const CURSOR: char = '$';

pub struct Editor {
    pub server: Background,
    pub folder: Scratch,
    coming: Receiver<Value>,
    encoding: String,
    texts: HashMap<String, (i64, String)>,
    shown: BTreeMap<String, Vec<Value>>,
    sent: i64,
    /// The server's requests, and its answers to no request.
    pub heard: Vec<Value>,
}

impl Editor {
    pub fn of(files: &[(&str, &str)]) -> Self {
        let folder = Scratch::new();
        files.iter().for_each(|(name, text)| _ = folder.write(name, text));
        Self::in_folder(folder, "utf-16")
    }

    pub fn in_folder(folder: Scratch, encoding: &str) -> Self {
        let mut editor = Self::unintroduced(folder);
        let greeting = editor.ask(
            "initialize",
            json!({ "capabilities": {
                "general": { "positionEncodings": ["ebcdic", encoding] },
                "textDocument": {
                    "completion": { "completionItem": { "snippetSupport": true } },
                    "hover": { "contentFormat": ["markdown"] },
                    "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
                },
                "workspace": {
                    "workspaceEdit": { "documentChanges": true, "resourceOperations": ["rename"] },
                    "codeLens": { "refreshSupport": true },
                },
            }}),
        );
        assert_eq!(greeting["capabilities"]["positionEncoding"], encoding);
        editor.encoding = encoding.to_owned();
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn unintroduced(folder: Scratch) -> Self {
        let mut command = Command::new(HACK);
        command.arg("lsp").env("XDG_CACHE_HOME", folder.path(".cache"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, (sender, coming)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        let mut read = move || {
            let mut header = String::new();
            (0..2).for_each(|_| _ = stdout.read_line(&mut header));
            let mut body =
                vec![0; header.trim().strip_prefix("Content-Length: ")?.parse().unwrap()];
            stdout.read_exact(&mut body).ok()?;
            sender.send(serde_json::from_slice(&body).unwrap()).ok()
        };
        std::thread::spawn(move || while read().is_some() {});
        let (texts, shown, sent, heard) = Default::default();
        let (server, encoding) = (Background(child), "utf-16".to_owned());
        Self { server, folder, coming, encoding, texts, shown, sent, heard }
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.server.0.stdin.as_mut().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn frame(&mut self, text: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{text}", text.len()));
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.frame(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Gives the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> i64 {
        self.sent += 1;
        self.frame(
            &json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params })
                .to_string(),
        );
        self.sent
    }

    pub fn receive(&mut self) -> Value {
        let message = self.coming.recv_timeout(Duration::from_secs(100)).expect("a message");
        if message["method"] == "textDocument/publishDiagnostics" {
            let name = self.name(&message["params"]["uri"]);
            self.shown.insert(name, message["params"]["diagnostics"].as_array().unwrap().clone());
        }
        message
    }

    /// The result, or else the error.
    pub fn answer(&mut self, id: i64) -> Result<Value, Value> {
        loop {
            let mut message = self.receive();
            if message["id"] == id && message["method"].is_null() {
                return message
                    .get("error")
                    .cloned()
                    .map_or_else(|| Ok(message["result"].take()), Err);
            } else if message.get("id").is_some() {
                self.heard.push(message);
            }
        }
    }

    pub fn try_ask(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.send(method, params);
        self.answer(id)
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.try_ask(method, params).unwrap()
    }

    /// Asks `textDocument/METHOD` of a whole file.
    #[track_caller]
    pub fn about(&mut self, method: &str, name: &str) -> Value {
        self.ask(&format!("textDocument/{method}"), self.whole(name))
    }

    /// Asks it at the `$` in `piece`, which must occur in the file.
    #[track_caller]
    pub fn at(&mut self, method: &str, name: &str, piece: &str) -> Value {
        self.ask(&format!("textDocument/{method}"), self.cursor(name, piece))
    }

    /// Parameters that suit any request about a whole file.
    pub fn whole(&self, name: &str) -> Value {
        let end = self.position(&self.text(name), self.text(name).len());
        json!({
            "textDocument": { "uri": self.uri(name) },
            "range": { "start": { "line": 0, "character": 0 }, "end": end },
            "options": { "tabSize": 2, "insertSpaces": false },
            "context": { "diagnostics": [], "includeDeclaration": true },
        })
    }

    #[track_caller]
    pub fn cursor(&self, name: &str, piece: &str) -> Value {
        let start = self.text(name).find(&piece.replace(CURSOR, "")).expect(piece);
        self.place(name, start + piece.find(CURSOR).unwrap())
    }

    pub fn place(&self, name: &str, offset: usize) -> Value {
        let mut params = self.whole(name);
        params["position"] = self.position(&self.text(name), offset);
        params
    }

    pub fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.folder.path(name)).unwrap().into()
    }

    pub fn name(&self, uri: &Value) -> String {
        let path: PathBuf = Url::parse(uri.as_str().unwrap()).unwrap().to_file_path().unwrap();
        let name = path.strip_prefix(self.folder.path("")).unwrap_or(&path);
        name.to_str().unwrap().replace('\\', "/")
    }

    pub fn text(&self, name: &str) -> String {
        self.texts.get(name).map_or_else(|| self.folder.read(name), |(_, text)| text.clone())
    }

    pub fn open(&mut self, name: &str) {
        self.open_with(name, &self.folder.read(name));
    }

    pub fn open_with(&mut self, name: &str, text: &str) {
        let item =
            json!({ "uri": self.uri(name), "languageId": "jack", "version": 0, "text": text });
        self.tell("textDocument/didOpen", json!({ "textDocument": item }));
        self.texts.insert(name.to_owned(), (0, text.to_owned()));
    }

    pub fn close(&mut self, name: &str) {
        self.tell("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
        self.texts.remove(name);
    }

    /// Types over some bytes of an open file.
    pub fn splice(&mut self, name: &str, bytes: std::ops::Range<usize>, new: &str) {
        let (version, mut text) = self.texts.remove(name).unwrap();
        let range = json!({ "start": self.position(&text, bytes.start), "end": self.position(&text, bytes.end) });
        self.tell(
            "textDocument/didChange",
            json!({
                "textDocument": { "uri": self.uri(name), "version": version + 1 },
                "contentChanges": [{ "range": range, "text": new }],
            }),
        );
        text.replace_range(bytes, new);
        self.texts.insert(name.to_owned(), (version + 1, text));
    }

    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let start = self.text(name).find(old).expect(old);
        self.splice(name, start..start + old.len(), new);
    }

    pub fn save_all(&self) {
        self.texts.iter().for_each(|(name, (_, text))| _ = self.folder.write(name, text));
    }

    /// By file, once the server has caught up.
    pub fn diagnostics(&mut self) -> BTreeMap<String, Vec<Value>> {
        self.try_ask("$/nothing", Value::Null).unwrap_err();
        self.shown.retain(|_, list| !list.is_empty());
        self.shown.clone()
    }

    /// Each as `FILE: the marked text: its headline`.
    pub fn problems(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, list) in self.diagnostics() {
            lines.extend(list.iter().map(|it| {
                let headline = it["message"].as_str().unwrap().lines().next().unwrap();
                format!("{name}: {}: {headline}", self.within(&name, &it["range"]))
            }));
        }
        lines
    }

    fn units(&self, text: &str) -> usize {
        match self.encoding.as_str() {
            "utf-8" => text.len(),
            "utf-16" => text.encode_utf16().count(),
            _ => text.chars().count(),
        }
    }

    fn position(&self, text: &str, offset: usize) -> Value {
        let before = &text[..offset];
        let line = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        json!({ "line": line, "character": self.units(before.rsplit(['\n', '\r']).next().unwrap()) })
    }

    #[track_caller]
    pub fn offset(&self, text: &str, position: &Value) -> usize {
        let mut offset = 0;
        for _ in 0..position["line"].as_u64().unwrap() {
            offset += text[offset..].find(['\n', '\r']).expect("a line of the text");
            offset += if text[offset..].starts_with("\r\n") { 2 } else { 1 };
        }
        let mut left = position["character"].as_u64().unwrap() as usize;
        while left > 0 {
            let letter = text[offset..].chars().next().filter(|it| !"\r\n".contains(*it));
            let letter = letter.expect("a column of the line").to_string();
            (offset, left) = (offset + letter.len(), left - self.units(&letter));
        }
        offset
    }

    pub fn within(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[self.offset(&text, &range["start"])..self.offset(&text, &range["end"])].to_owned()
    }

    /// As `FILE:LINE: the marked text`, without the file's folder.
    pub fn describe(&self, location: &Value) -> String {
        let (name, range) = (self.name(&location["uri"]), &location["range"]);
        let file = Path::new(&name).file_name().unwrap().display();
        format!(
            "{file}:{}: {}",
            range["start"]["line"].as_u64().unwrap() + 1,
            self.within(&name, range)
        )
    }

    pub fn apply_edits(&mut self, name: &str, edits: &Value) {
        if !self.texts.contains_key(name) {
            self.open(name);
        }
        let text = self.text(name);
        let read = |edit: &Value| {
            let [start, end] = ["start", "end"].map(|it| self.offset(&text, &edit["range"][it]));
            (start..end, edit["newText"].as_str().unwrap().to_owned())
        };
        let mut edits: Vec<_> = edits.as_array().unwrap().iter().map(read).collect();
        edits.sort_by_key(|(bytes, _)| bytes.start);
        edits.into_iter().rev().for_each(|(bytes, new)| self.splice(name, bytes, &new));
    }

    pub fn apply(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().unwrap() {
            if change["kind"] == "rename" {
                let [old, new] = ["oldUri", "newUri"].map(|it| self.name(&change[it]));
                let text = self.text(&old);
                fs::rename(self.folder.path(&old), self.folder.path(&new)).unwrap();
                self.close(&old);
                self.open_with(&new, &text);
            } else {
                let name = self.name(&change["textDocument"]["uri"]);
                let version = self.texts.get(&name).map(|(version, _)| *version);
                assert_eq!(change["textDocument"]["version"], json!(version));
                self.apply_edits(&name, &change["edits"]);
            }
        }
    }

    /// Makes the edit, or gives the reason why there is none.
    #[track_caller]
    pub fn rename(&mut self, mut place: Value, name: &str) -> Result<(), String> {
        place["newName"] = name.into();
        let edit = self.try_ask("textDocument/rename", place);
        edit.map(|edit| self.apply(&edit)).map_err(|it| it["message"].as_str().unwrap().to_owned())
    }
}
