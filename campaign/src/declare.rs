//! The forms in which this crate declares facts, builders and content.

/// Declares kinds of fact, each as `Type "stable_name" { fields }`.
macro_rules! facts {
    ($($(#[$doc:meta])* $event:ident $name:literal $(in $layer:ident)? {
        $($(#[$about:meta])* $field:ident: $type:ty,)*
    })+) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub struct $event {
            $($(#[$about])* pub $field: $type,)*
        }

        impl farfield_core::mechanic::Event for $event {
            const NAME: &'static str = $name;
            $(const LAYER: Option<farfield_core::Layer> = Some(farfield_core::Layer::$layer);)?
        }
    )+};
}

/// Declares builder methods that each set the field of their own name.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)+) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    )+};
}

/// Makes `$spec` a definition of content: data in a namespace of its own, which is kept as it was
/// written in the family `$row`, and never changes. The type must have `check_form`, `names` (to keep
/// for display) and `check_references`.
macro_rules! content {
    ($spec:ident, $kind:literal, $row:ident, $family:literal) => {
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub(crate) struct $row($spec);

        impl farfield_core::mechanic::Record for $row {
            const FAMILY: &'static str = $family;
            const ROLE: farfield_core::mechanic::Role = farfield_core::mechanic::Role::Apart;

            fn validate(&self, id: Id, state: &State) -> Outcome {
                require!(self.0.id.id() == id, "malformed", "a {} is not filed under its name", $kind);
                self.0.check_form().and_then(|()| self.0.check_references(state))
            }
        }

        impl $spec {
            pub(crate) fn of(state: &State, id: Id) -> Option<&$spec> {
                state.get::<$row>(id).map(|row| &row.0)
            }
        }

        impl farfield_core::mechanic::Definition for $spec {
            const KIND: &'static str = $kind;
            const STAGE: u8 = 15;
            const OWNS_ID: bool = false;

            fn name(&self) -> &Name {
                &self.id
            }

            fn check(&self) -> Outcome {
                self.names().try_for_each(Name::check).and_then(|()| self.check_form())
            }

            fn publish(&self, tx: &mut Transaction<'_>, _: farfield_core::FactId) -> Outcome {
                let id = tx.remember(&self.id)?;
                tx.vacate::<$row>(id, concat!("the ", $kind))?;
                self.names().try_for_each(|name| tx.remember(name).map(drop))?;
                tx.put(id, $row(self.clone()))
            }
        }
    };
}

use farfield_core::{
    Id, Millimetres, Name, Refusal, Settlement, Span, State,
    mechanic::{Outcome, Transaction},
    require,
};

/// Defaults for serde, which takes only functions. They serve scenario files: saves hold every field.
pub(crate) const fn number<const N: u32>() -> u32 {
    N
}

pub(crate) const fn days<const N: u64>() -> Span {
    Span::from_days(N)
}

pub(crate) const fn metres<const N: u64>() -> Millimetres {
    Millimetres(N * 1000)
}

/// Refuses a time that could not pass, or one so short that its job would flood the queue.
pub(crate) fn check_interval(what: &str, span: Span) -> Outcome {
    let least = Span::from_secs(1);
    require!(
        (least..=Span::MAX).contains(&span),
        "malformed",
        "{what} must be from {least} to {}",
        Span::MAX
    );
    Ok(())
}

pub(crate) fn check_per_mille(what: &str, share: u32) -> Outcome {
    require!(share <= 1000, "malformed", "{what} must be from 0 to 1000 in a thousand, not {share}");
    Ok(())
}

pub(crate) fn check_food(food: Option<&Name>, ration: u32) -> Outcome {
    require!(food.is_some() == (ration > 0), "malformed", "it takes a food and a ration above 0, or neither");
    Ok(())
}

/// Refuses a reference from content to content that is not there.
pub(crate) fn check_defined(defined: bool, user: &Name, link: &str, name: &Name) -> Outcome {
    let (user, shown) = (|| user.quoted(), || name.quoted());
    match defined {
        true => Ok(()),
        false => Err(Refusal::unknown(
            name.id(),
            format_args!("{} {link} {}, which is not defined", user(), shown()),
        )),
    }
}

pub(crate) fn unknown(noun: &str, name: &Name) -> Refusal {
    Refusal::unknown(name.id(), format_args!("no {noun} {} is defined", name.quoted()))
}

pub(crate) fn settlement<'a>(state: &'a State, name: &Name) -> Result<Settlement<'a>, Refusal> {
    state.settlement(name).ok_or_else(|| state.not_a("settlement", name))
}

pub(crate) fn polity(state: &State, name: &Name) -> Result<Id, Refusal> {
    state.is_polity(name).then_some(name.id()).ok_or_else(|| state.not_a("polity", name))
}

/// A name for something that the engine makes, as in `north-king-812`: whose it is, what it is, and the
/// number of the next fact. If the host has taken that, or it is too long, it is a drawn id.
pub(crate) fn generate_name(tx: &mut Transaction<'_>, owner: Id, role: &Name) -> Result<Name, Refusal> {
    let name = Name::from(alloc::format!("{}-{role}-{}", tx.name(owner), tx.next_fact().number()));
    match name.check().and_then(|()| tx.attempt(|tx| tx.claim(&name))) {
        Ok(_) => Ok(name),
        Err(_) => tx.draw_id().map(Name::from),
    }
}
