//! Why a request was not carried out, as a sentence for the person who made it.

use askama::Template;
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use boxman_ledger::LedgerError;
use boxman_proto::Malformed;
use tonic::{Code, Status};

use crate::{frame::Frame, show::Words, visit::Visit};

pub(crate) type Reply<T = Response> = Result<T, Failure>;

pub(crate) struct Failure {
    status: StatusCode,
    pub message: String,
    sequel: Option<Sequel>,
}

/// What the page's script has to do about a refusal, beyond showing it.
#[derive(Clone, Copy)]
pub(crate) enum Sequel {
    /// The cage remembers a refusal too, so a corrected form has to be a new request.
    Renew,
    /// It is a question. On a yes, the form is sent again with `sure`.
    Ask,
    /// The form is sent again with the token of the login that this browser has now.
    Resend,
}

#[derive(Template)]
#[template(path = "failure.html")]
struct Page<'a> {
    frame: Frame,
    message: &'a str,
    sequel: &'static str,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl AsRef<str>) -> Self {
        let message = match message.as_ref().split_once(": ") {
            // A field's name, such as `new_password` or `line.min`.
            Some((field, why)) if !field.contains(' ') => {
                format!("{}: {why}", field.replace(['_', '.'], " "))
            }
            _ => message.as_ref().to_owned(),
        };
        Self { status, message: message.sentence(), sequel: None }
    }

    pub fn then(self, sequel: Sequel) -> Self {
        Self { sequel: Some(sequel), ..self }
    }

    pub fn is_logged_out(&self) -> bool {
        self.status == StatusCode::UNAUTHORIZED
    }

    /// Whether a service understood the request, and said no.
    pub fn is_refusal(&self) -> bool {
        self.status == StatusCode::UNPROCESSABLE_ENTITY
    }

    /// Answers with a page that says why not, and shows how things stand.
    pub fn show_in(&self, visit: &Visit, page: &impl Template) -> Reply {
        // To the script a refusal is an ordinary answer, which the browser should not log as an error.
        let is_answer = visit.is_from_script() && self.status.is_client_error();
        Ok((if is_answer { StatusCode::OK } else { self.status }, visit.show(page)?)
            .into_response())
    }

    pub fn unusable(message: impl AsRef<str>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }

    pub fn forbidden(message: impl AsRef<str>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn missing(message: impl AsRef<str>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn logged_out() -> Self {
        Self::new(StatusCode::UNAUTHORIZED, "log in")
    }

    pub async fn show(self, visit: &Visit) -> Response {
        let title = match self.status {
            StatusCode::UNAUTHORIZED => return visit.go("/login"),
            StatusCode::FORBIDDEN => "Not permitted",
            StatusCode::NOT_FOUND => "Not found",
            status if status.is_server_error() => "No answer",
            _ => "That was not done",
        };
        let sequel = self.sequel.map_or("", |sequel| match sequel {
            Sequel::Renew => "renew",
            Sequel::Ask => "ask",
            Sequel::Resend => "resend",
        });
        let frame = Frame::new(visit, title).await;
        let page = frame
            .and_then(|frame| self.show_in(visit, &Page { frame, message: &self.message, sequel }));
        page.unwrap_or_else(|_| (self.status, self.message).into_response())
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        let message = status.message();
        match status.code() {
            Code::Unauthenticated => Self::logged_out(),
            Code::PermissionDenied => Self::forbidden(message),
            Code::NotFound => Self::missing(message),
            Code::InvalidArgument
            | Code::FailedPrecondition
            | Code::AlreadyExists
            | Code::Aborted
            | Code::OutOfRange => Self::unusable(message),
            _ => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("A service of the floor gave no answer ({message}). Try again in a moment"),
            ),
        }
    }
}

impl From<LedgerError> for Failure {
    fn from(error: LedgerError) -> Self {
        Status::from(error).into()
    }
}

macro_rules! faults {
    ($($error:ty),+) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                tracing::warn!("the console could not make a page: {error}");
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
            }
        }
    )+};
}

faults!(Malformed, askama::Error, std::io::Error, tokio::task::JoinError);
