//! A client of rust-analyzer, for a crate of one file.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};

/// The protocol's errors for a request that came while the server was catching up.
const BUSY: std::ops::RangeInclusive<i64> = -32802..=-32800;

pub struct Server {
    process: Child,
    replies: BufReader<ChildStdout>,
    pub uri: String,
    text: String,
    /// Numbers both requests and versions of the text.
    counter: u64,
}

impl Server {
    pub fn open(text: &str) -> Self {
        let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("editor");
        let library = json!(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("kanren-core"));
        let manifest = format!(
            "[package]\nname = \"editor\"\nedition = \"2024\"\n[workspace]\n\
             [dependencies]\nkanren-core = {{ path = {library}, default-features = false }}\n"
        );
        fs::create_dir_all(package.join("src")).unwrap();
        fs::write(package.join("Cargo.toml"), manifest).unwrap();
        fs::write(package.join("src/main.rs"), text).unwrap();

        let mut command = Command::new(env::var("RUST_ANALYZER").unwrap_or("rust-analyzer".into()));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("no rust-analyzer");
        let (replies, root) = (BufReader::new(process.stdout.take().unwrap()), format!("file://{}", package.display()));
        let mut server = Self { process, replies, uri: format!("{root}/src/main.rs"), text: text.into(), counter: 0 };
        let cargo = json!({ "sysrootSrc": env::var("RUST_SRC_PATH").ok() });
        let options = json!({ "checkOnSave": false, "cachePriming": { "enable": false }, "cargo": cargo });
        let capabilities = json!({ "experimental": { "serverStatusNotification": true } });
        server.ask(
            "initialize",
            json!({ "rootUri": root, "capabilities": capabilities, "initializationOptions": options }),
        );
        server.send(json!({ "method": "initialized", "params": {} }));
        while server.receive()["params"]["quiescent"] != true {}
        let document = json!({ "uri": server.uri, "languageId": "rust", "version": 0, "text": text });
        server.send(json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }));
        server
    }

    pub fn edit(&mut self, text: &str) {
        (self.text, self.counter) = (text.into(), self.counter + 1);
        let document = json!({ "uri": self.uri, "version": self.counter });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.send(json!({ "method": "textDocument/didChange", "params": params }));
    }

    /// The answer to `textDocument/<question>` at this byte of the text, which is ASCII.
    pub fn at(&mut self, offset: usize, question: &str) -> Value {
        let lines: Vec<&str> = self.text[..offset].split('\n').collect();
        let position = json!({ "line": lines.len() - 1, "character": lines.last().unwrap().len() });
        let params = json!({ "textDocument": { "uri": self.uri }, "position": position, "newName": "renamed" });
        self.ask(&format!("textDocument/{question}"), params)
    }

    /// The byte where the `range` of `value` starts.
    pub fn start(&self, value: &Value) -> usize {
        let [line, column] = ["line", "character"].map(|key| value["range"]["start"][key].as_u64().unwrap() as usize);
        self.text.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        loop {
            self.counter += 1;
            let id = self.counter;
            self.send(json!({ "id": id, "method": method, "params": params }));
            let is_reply = |message: &Value| message["id"] == id && message["method"].is_null();
            let mut reply = std::iter::repeat_with(|| self.receive()).find(is_reply).unwrap();
            if !reply["error"]["code"].as_i64().is_some_and(|code| BUSY.contains(&code)) {
                return reply["result"].take();
            }
        }
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        write!(self.process.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.replies.read_line(&mut header).unwrap() > 0, "rust-analyzer has stopped");
        }
        let length = header.split_whitespace().nth(1).unwrap().parse().unwrap();
        serde_json::from_reader(self.replies.by_ref().take(length)).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
