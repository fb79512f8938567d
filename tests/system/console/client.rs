//! Just enough of a browser: one request for each connection, a cookie, and a WebSocket to read.

use std::net::SocketAddr;

use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

#[derive(Clone)]
pub struct Browser {
    pub address: SocketAddr,
    pub host: String,
    pub origin: Option<String>,
    pub cookie: String,
    pub token: String,
}

#[derive(Debug)]
pub struct Page {
    pub status: u16,
    pub head: String,
    pub body: String,
}

pub struct Socket(BufReader<TcpStream>);

impl Page {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn between(&self, start: &str, end: &str) -> &str {
        let found = self.body.split_once(start).and_then(|(_, rest)| rest.split_once(end));
        found.unwrap_or_else(|| panic!("no {start} in {self:?}")).0
    }

    /// What the next page will say was done, or else why nothing was.
    pub fn outcome(&self) -> String {
        match self.head.split_once("boxman-notice=") {
            Some((_, rest)) => {
                String::from_utf8(hex::decode(rest.split(';').next().unwrap()).unwrap()).unwrap()
            }
            None => self.between("id=\"failure\">", "<").to_owned(),
        }
    }

    /// The words of the page, without its markup.
    pub fn text(&self) -> String {
        let pieces = self.body.split('<').filter_map(|piece| Some(piece.split_once('>')?.1));
        Vec::from_iter(pieces.flat_map(str::split_whitespace)).join(" ").replace("&#39;", "'")
    }
}

impl Browser {
    pub fn at(address: SocketAddr) -> Self {
        let (host, origin) = (address.to_string(), Some(format!("http://{address}")));
        Self { address, host, origin, cookie: String::new(), token: String::new() }
    }

    pub async fn logged_in(&self, welcomed: &Page) -> Self {
        let cookie = welcomed.header("set-cookie").unwrap_or_else(|| panic!("{welcomed:?}"));
        let inside = Self { cookie: cookie.split(';').next().unwrap().into(), ..self.clone() };
        let token = inside.get("/password").await.between("name=\"token\" value=\"", "\"").into();
        Self { token, ..inside }
    }

    async fn send(&self, line: &str, headers: &str, body: &str) -> (Page, BufReader<TcpStream>) {
        let Self { host, cookie, .. } = self;
        let origin = self.origin.as_ref().map(|it| format!("Origin: {it}\r\n")).unwrap_or_default();
        let request = format!(
            "{line} HTTP/1.1\r\nHost: {host}\r\nCookie: other=é; {cookie}\r\n{origin}{headers}\
             Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = BufReader::new(TcpStream::connect(self.address).await.unwrap());
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut head = String::new();
        while stream.read_line(&mut head).await.unwrap() > 2 {}
        let mut page = Page { status: head[9..12].parse().unwrap(), head, body: String::new() };
        let mut body = vec![0; page.header("content-length").map_or(0, |it| it.parse().unwrap())];
        stream.read_exact(&mut body).await.unwrap();
        page.body = String::from_utf8(body).unwrap();
        (page, stream)
    }

    pub async fn get(&self, path: &str) -> Page {
        self.send(&format!("GET {path}"), "", "").await.0
    }

    /// As a page asks for itself again.
    pub async fn refresh(&self, path: &str) -> Page {
        self.send(&format!("GET {path}"), "Boxman-Script: refresh\r\n", "").await.0
    }

    pub async fn post(&self, path: &str, form: &[(&str, &str)]) -> Page {
        let escape = |text: &str| String::from_iter(text.bytes().map(|it| format!("%{it:02x}")));
        let pairs = form.iter().map(|(name, value)| format!("&{name}={}", escape(value)));
        let body = format!("token={}{}", self.token, String::from_iter(pairs));
        self.send(&format!("POST {path}"), "", &body).await.0
    }

    pub async fn does(&self, path: &str, form: &[(&str, &str)]) -> String {
        self.post(path, form).await.outcome()
    }

    /// Fails with the status that it got instead.
    pub async fn watch(&self) -> Result<Socket, u16> {
        let headers = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                       Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";
        let (page, stream) = self.send("GET /live", headers, "").await;
        if page.status == 101 { Ok(Socket(stream)) } else { Err(page.status) }
    }
}

impl Socket {
    /// `None` once the console has hung up.
    pub async fn next(&mut self) -> Option<serde_json::Value> {
        let [_, length] = self.0.read_u16().await.ok()?.to_be_bytes();
        let length = match length {
            126 => self.0.read_u16().await.ok()?.into(),
            127 => self.0.read_u64().await.ok()? as usize,
            short => short.into(),
        };
        let mut text = vec![0; length];
        self.0.read_exact(&mut text).await.ok()?;
        Some(serde_json::from_slice(&text).unwrap())
    }
}
