//! The parts of the corpus that are not ledgers, and running release 1's own program.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use boxman_engine::rules::Rules;
use prost::Message;
use prost_types::FileDescriptorSet;

/// The game of each cabinet.
pub const GAMES: [&str; 4] = [HOUSE, "bubble", "classic", "bubble-commission-on-win"];
const HOUSE: &str = "rules/house.toml";

pub fn rules(game: &str) -> Rules {
    Rules::built_in(game)
        .unwrap_or_else(|| Rules::parse(&fs::read_to_string(game).unwrap()).unwrap())
}

pub struct Files {
    pub program: PathBuf,
}

impl Files {
    /// Gives what the command printed. It has to succeed, so an audit has to pass.
    pub fn boxman(&self, arguments: &str) -> String {
        let mut command = Command::new(&self.program);
        let ran = command.args(arguments.split_whitespace()).stderr(Stdio::inherit()).output();
        let (status, out) = ran.map(|it| (it.status, String::from_utf8(it.stdout))).unwrap();
        assert!(status.success(), "boxman {arguments}: {}", out.unwrap());
        out.unwrap()
    }

    pub fn save(&self, file: &str, arguments: &str) {
        fs::write(file, self.boxman(arguments)).unwrap();
    }

    /// Each built-in game and a casino's own, with their edges.
    pub fn rules(&self) {
        fs::create_dir("rules").unwrap();
        let source = |game: &str| Rules::built_in(game).unwrap().source().to_owned();
        for game in Rules::built_in_names() {
            fs::write(format!("rules/{game}.toml"), source(game)).unwrap();
        }
        let house = source("classic-casino")
            .replace("name = \"classic-casino\"", "name = \"house\"")
            .replace("12 = \"2:1\"", "12 = \"3:1\"");
        fs::write(HOUSE, &house).unwrap();
        for game in Rules::built_in_names().chain(["house"]) {
            let par = format!("par --rules rules/{game}.toml --json");
            self.save(&format!("rules/{game}.json"), &par);
        }

        // The same game, as editors on Windows save it.
        let windows = format!("# Caf\u{e9}\n{house}").replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        for (encoding, bytes) in [
            ("utf-8-bom", marked.clone().into_bytes()),
            ("utf-16le", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("utf-16be", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("latin-1", windows.chars().map(|mark| u8::try_from(mark).unwrap()).collect()),
        ] {
            let file = format!("rules/house.{encoding}.toml");
            fs::write(&file, bytes).unwrap();
            let par = self.boxman(&format!("par --rules {file} --json"));
            assert_eq!(par, fs::read_to_string("rules/house.json").unwrap());
        }
    }

    /// Comments promise nothing, and are most of its size.
    pub fn schema(&self) {
        let mut schema = FileDescriptorSet::decode(boxman_proto::DESCRIPTORS).unwrap();
        schema.file.iter_mut().for_each(|file| file.source_code_info = None);
        fs::write("descriptors.bin", schema.encode_to_vec()).unwrap();
    }

    /// No running console lists its paths, so the tests need this to know which to ask for.
    pub fn routes(&self) {
        let mut paths = Vec::from_iter(boxman_console::addresses().map(|it| format!("{}\n", it.1)));
        paths.sort();
        paths.dedup();
        fs::write("console-paths.txt", paths.concat()).unwrap();
    }

    /// The bundles of a cluster of one host, which has never been started.
    pub fn cluster(&self) {
        let roles = "floor,dice,wagering,accounting,terminal,console,archive,nats";
        self.boxman(&format!("init cluster --host all=127.0.0.1:{roles} --port 27711"));
    }
}

/// Removes what can be rebuilt, and the empty folders that git would not keep.
pub fn tidy(folder: &Path) {
    for inner in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        if inner.ends_with("cache") {
            fs::remove_dir_all(inner).unwrap();
        } else if inner.is_dir() {
            tidy(&inner);
        }
    }
    if fs::read_dir(folder).unwrap().next().is_none() {
        fs::remove_dir(folder).unwrap();
    }
}
