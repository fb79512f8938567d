//! The staff's logins: listing, inviting, unlocking and disabling.

use askama::Template;
use boxman_engine::floor::{Change, Permission, Proposal, Role};
use boxman_proto::{
    Wire,
    v1::{self, staff_member::Standing},
};

use crate::{
    WELCOME,
    failure::{Failure, Reply},
    frame::Frame,
    show::Words,
    visit::Visit,
};

#[derive(Template)]
#[template(path = "staff.html")]
struct List {
    frame: Frame,
    members: Vec<v1::StaffMember>,
}

#[derive(Template)]
#[template(path = "member.html")]
struct One {
    frame: Frame,
    member: v1::StaffMember,
    /// An invitation that is waiting for a manager.
    proposal: Option<u64>,
}

#[derive(Template)]
#[template(path = "invited.html")]
struct Invited {
    frame: Frame,
    address: String,
    proposal: Option<u64>,
}

pub(super) fn role_name(member: &v1::StaffMember) -> String {
    format!("{:?}", member.role()).to_lowercase()
}

/// A word and its tone.
fn standing(member: &v1::StaffMember) -> (&'static str, &'static str) {
    match member.standing() {
        Standing::Active => ("Active", "good"),
        Standing::Invited => ("Invited", "info"),
        Standing::Locked => ("Locked", "bad"),
        Standing::Disabled | Standing::Unspecified => ("Disabled", "off"),
    }
}

fn matrix() -> impl Iterator<Item = (String, [bool; 6])> {
    Permission::all().map(|it| (it.to_string(), Role::ALL.map(|role| role.may(it))))
}

async fn members(visit: &Visit) -> Reply<Vec<v1::StaffMember>> {
    Ok(visit.staff().list_staff(visit.as_staff()).await?.into_inner().members)
}

pub async fn page(visit: Visit) -> Reply {
    visit.show(&List { frame: Frame::new(&visit, "Staff").await?, members: members(&visit).await? })
}

pub async fn member(visit: Visit) -> Reply {
    let login = visit.fields.text("login");
    let member = members(&visit).await?.into_iter().find(|member| member.login == login);
    let member = member.ok_or_else(|| Failure::missing("There is no such login."))?;
    let floor = visit.registry.current().await?.1;
    let is_own = |it: &&Proposal| matches!(&it.change, Change::Admit { login: own, .. } if own.as_str() == login);
    let proposal = floor
        .proposals
        .values()
        .filter(|it| !it.standing.is_finished())
        .find(is_own)
        .map(|it| it.number);
    visit.show(&One { frame: Frame::new(&visit, login).await?, member, proposal })
}

pub async fn invite(visit: Visit) -> Reply {
    let role = Role::ALL.into_iter().find(|role| role.to_string() == visit.fields.text("role"));
    let role = role.ok_or_else(|| Failure::unusable("role: choose one"))?.to_wire();
    let (login, name) = (visit.fields.text("login").to_lowercase(), visit.fields.text("name"));
    let frame = Frame::new(&visit, format!("Invitation for {login}")).await?;
    let request =
        v1::InviteRequest { session: visit.session(), login, role, is_new: !name.is_empty(), name };
    let v1::InviteResponse { link, proposal } = visit.staff().invite(request).await?.into_inner();
    visit.show(&Invited { frame, address: format!("{}{WELCOME}{link}", visit.origin()), proposal })
}

fn about(visit: &Visit) -> v1::LoginRequest {
    v1::LoginRequest { session: visit.session(), login: visit.fields.text("login") }
}

pub async fn disable(visit: Visit) -> Reply {
    visit.staff().disable(about(&visit)).await?;
    visit.done("/staff", format!("{} is disabled and logged out.", about(&visit).login))
}

pub async fn unlock(visit: Visit) -> Reply {
    visit.staff().unlock(about(&visit)).await?;
    visit.done("/staff", format!("{} can try their password again.", about(&visit).login))
}

pub async fn rename(visit: Visit) -> Reply {
    let v1::LoginRequest { session, login } = about(&visit);
    let name = visit.fields.text("name");
    let notice = if name.is_empty() { "The name is erased." } else { "The name is changed." };
    visit.staff().rename(v1::RenameRequest { session, login, name }).await?;
    visit.done("/staff", notice)
}
