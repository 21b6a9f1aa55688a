//! A temporary project, and runs of the program in it.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mlir-analyzer"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env("NO_COLOR", "1");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments), "")
    }

    /// `line:code` for each diagnostic of a text in this folder.
    pub fn faults(&self, text: &str) -> Vec<String> {
        self.write("case.mlir", text);
        let run = self.run("check --format json case.mlir");
        assert_ne!(run.code, 2, "{}", run.stderr);
        let short = |found: &Value| format!("{}:{}", found["start"]["line"], found["code"].as_str().unwrap());
        run.json().as_array().unwrap().iter().map(short).collect()
    }
}

impl Run {
    pub fn of(command: &mut Command, input: &str) -> Run {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Demands an exit code, and words in what it printed.
    #[track_caller]
    pub fn gives(&self, code: i32, phrases: &[&str]) -> &Run {
        let printed = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{printed}");
        for phrase in phrases {
            assert!(printed.contains(phrase), "`{phrase}` is not in:\n{printed}");
        }
        self
    }
}
