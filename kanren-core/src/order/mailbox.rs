//! How goals that Rust code gives reach the agenda: the search hands them over where it would have entered them.

use crate::machine::{Extension, Handle, Ref, Root, Slot, Word, record};
use crate::search::{Body, Search, Step};

#[derive(Clone, Copy)]
struct Mailbox(Slot<Option<Ref<Parcel>>>);

impl Extension for Mailbox {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.0, visitor);
    }

    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(*self))
    }
}

record! {
    struct Parcel {
        body: Handle<Body>,
        args: Word,
    }
}

/// From now on, a goal that `search` enters goes into the mailbox, and succeeds.
pub(super) fn install(search: &mut Search) {
    let slot = search.machine.slot(None);
    search.machine.extensions.put(Box::new(Mailbox(slot)));
    search.interpreter = Some(post);
}

fn slot(search: &mut Search) -> Slot<Option<Ref<Parcel>>> {
    search.machine.extensions.get::<Mailbox>().expect("the mailbox is installed").0
}

fn post(search: &mut Search, body: &'static Body) -> Step {
    let (slot, args) = (slot(search), search.machine.all_fields(search.all_args()).to_vec());
    let machine = &mut search.machine;
    let parcel = Parcel { body: Handle::of_static(machine, body), args: machine.tuple_of(&args) };
    let parcel = machine.add(parcel);
    machine.set(slot, Some(parcel));
    Step::Succeed
}

/// Takes out the body and the arguments of the goal that has been entered, if one has.
pub(super) fn collect(search: &mut Search) -> Option<(&'static Body, Word)> {
    let (slot, machine) = (slot(search), &mut search.machine);
    let Parcel { body, args } = machine.read(slot.get(machine)?);
    machine.set(slot, None);
    Some((body.as_static(machine), args))
}
