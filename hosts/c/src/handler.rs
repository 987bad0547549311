//! The game's own rules: functions that answer facts with commands.

use std::ffi::{c_char, c_void};

use crate::{FarfieldFact, FarfieldResult, FarfieldWorld, boundary, fact::Lent, result::Outcome};

/// A rule of the game's. It may query the world and submit to it, and must neither advance nor free it. The fact and its
/// pointers are lent until it returns.
pub type FarfieldHandler =
    Option<unsafe extern "C" fn(world: *mut FarfieldWorld, fact: *const FarfieldFact, context: *mut c_void)>;

pub(crate) struct Rule {
    pub(crate) fact: String,
    handler: FarfieldHandler,
    context: *mut c_void,
}

/// Has every call that advances call `handler` with each fact of this name, such as "arrived", at the end of the fact's
/// tick. What it submits runs on the next tick, so the result is the same at any frame length and any budget. The fact is
/// still there to be taken. A NULL handler takes away those of that name. Saves and copies have none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farfield_on(
    world: *mut FarfieldWorld,
    fact_name: *const c_char,
    handler: FarfieldHandler,
    context: *mut c_void,
) -> FarfieldResult {
    // SAFETY: the header's terms.
    unsafe {
        FarfieldWorld::change(world, |world| {
            let name = boundary::text(fact_name, "fact_name")?;
            world.inner.mechanics().check_fact(name)?;
            if handler.is_some() {
                world.inner.heed(name)?;
                world.rules.push(Rule { fact: name.into(), handler, context });
            } else {
                world.inner.off(name);
                world.rules.retain(|rule| rule.fact != name);
            }
            Ok(())
        })
    }
}

/// Calls the handlers of the tick that has just ended. No reference to the world lives across such a call.
pub(crate) unsafe fn answer(world: *mut FarfieldWorld) -> Outcome {
    let mut lent = Lent::default();
    // SAFETY: the header's terms, which a handler keeps too.
    unsafe {
        while let Some((fact, rules)) =
            FarfieldWorld::with(world, |FarfieldWorld { inner, rules, heard, .. }| {
                *heard = inner.begin_handler();
                Ok(heard.clone().map(|fact| {
                    let rules: Vec<_> = rules
                        .iter()
                        .filter(|it| it.fact == fact.name())
                        .map(|it| (it.handler, it.context))
                        .collect();
                    (lent.lend(inner, fact), rules)
                }))
            })?
        {
            for (handler, context) in rules {
                handler.inspect(|handler| handler(world, &fact, context));
            }
            FarfieldWorld::with(world, |world| {
                world.inner.end_handler();
                Ok(())
            })?;
        }
    }
    Ok(())
}
