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
}

#[derive(Template)]
#[template(path = "failure.html")]
struct Page<'a> {
    frame: Frame,
    message: &'a str,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl AsRef<str>) -> Self {
        Self { status, message: message.as_ref().sentence() }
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
        // To the script a refusal is an ordinary answer, which the browser should not log as an error.
        let is_answer = visit.is_from_script() && self.status.is_client_error();
        let status = if is_answer { StatusCode::OK } else { self.status };
        let page = Frame::new(visit, title).await;
        match page.and_then(|frame| visit.show(&Page { frame, message: &self.message })) {
            Ok(page) => (status, page).into_response(),
            Err(_) => (self.status, self.message).into_response(),
        }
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
