//! What keeps an entry, and what is to happen to it next. There is no driver in here.

/// An entry is *live* while its handle owns `references`. The program's release of the last one always reaches the
/// driver at once and kills the handle. Three kinds of hold decide what else may happen:
///
/// | Hold | Taken by | Delays the collector | Keeps the dead entry | Keeps the driver object |
/// |---|---|---|---|---|
/// | `uses` | a kernel's argument, a suspended call | yes | no | no |
/// | `children` | an object made from this one | yes | yes | the driver does, or else an internal reference |
/// | `in_flight` | a command, wait, build or mapping | yes | yes | an internal reference |
///
/// An *internal reference* is one of the library's own. It is taken only when a held entry dies, so a program that
/// releases things after their use never sees one.
#[derive(Default)]
pub struct Holds {
    pub(super) references: u32,
    pub(super) uses: u32,
    pub(super) children: u32,
    pub(super) in_flight: u32,
    pub(super) has_internal_ref: bool,
    /// The handle is gone, and the references go as soon as nothing holds the entry.
    pub(super) is_collected: bool,
    /// The driver keeps the object usable for as long as it has children.
    pub(super) driver_keeps_parent: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Next {
    Stay,
    /// Release the references of the handle that was collected.
    Release,
    DropInternalRef,
    /// Take the entry out of the table.
    Remove,
}

impl Holds {
    #[inline(always)]
    pub fn is_held(&self) -> bool {
        (self.uses | self.children | self.in_flight) != 0
    }

    #[inline(always)]
    fn needs_internal_ref(&self) -> bool {
        self.in_flight > 0 || (self.children > 0 && !self.driver_keeps_parent)
    }

    /// The handle's last reference is going. Returns whether the library must take one of its own first.
    #[inline(always)]
    pub fn die(&mut self) -> bool {
        (self.references, self.uses, self.is_collected) = (0, 0, false);
        let must_take_one = self.needs_internal_ref() && !self.has_internal_ref;
        self.has_internal_ref |= must_take_one;
        must_take_one
    }

    #[inline(always)]
    pub fn next(&self) -> Next {
        if self.references > 0 {
            if self.is_collected && !self.is_held() { Next::Release } else { Next::Stay }
        } else if self.has_internal_ref && !self.needs_internal_ref() {
            Next::DropInternalRef
        } else if self.is_held() {
            Next::Stay
        } else {
            Next::Remove
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live() -> Holds {
        Holds { references: 1, ..Default::default() }
    }

    #[test]
    fn an_entry_that_nothing_holds_goes_with_its_last_reference() {
        let mut holds = Holds { uses: 2, ..live() };
        assert_eq!((holds.next(), holds.die(), holds.next()), (Next::Stay, false, Next::Remove));
    }

    #[test]
    fn every_kind_of_hold_delays_the_collector() {
        for held in [Holds { uses: 1, ..live() }, Holds { children: 1, ..live() }, Holds { in_flight: 1, ..live() }] {
            assert_eq!(Holds { is_collected: true, ..held }.next(), Next::Stay);
        }
        assert_eq!(Holds { is_collected: true, ..live() }.next(), Next::Release);
    }

    #[test]
    fn an_object_in_flight_is_kept_by_one_internal_reference_until_that_ends() {
        let mut holds = Holds { in_flight: 1, driver_keeps_parent: true, ..live() };
        assert_eq!((holds.die(), holds.next()), (true, Next::Stay));
        // A query revives the handle, which dies again.
        holds.references = 1;
        assert!(!holds.die());
        holds.in_flight = 0;
        assert_eq!(holds.next(), Next::DropInternalRef);
    }

    #[test]
    fn a_parent_needs_an_internal_reference_only_where_the_driver_would_not_keep_it() {
        for driver_keeps_parent in [true, false] {
            let mut holds = Holds { children: 1, driver_keeps_parent, ..live() };
            assert_eq!((holds.die(), holds.next()), (!driver_keeps_parent, Next::Stay));
            holds.children = 0;
            assert_eq!(holds.next(), if driver_keeps_parent { Next::Remove } else { Next::DropInternalRef });
        }
    }
}
