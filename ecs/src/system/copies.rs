//! Copies of the time and of small resources, on the stack of a system's loop.
//!
//! LLVM won't move a load from the world out of a branch, as it can't tell that the address is
//! valid, and then won't vectorise the loop. So `if grounded { pos.y += dt.0 }` would be scalar,
//! and so would every masked block. A copy on the stack is always valid.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::turn::listed;
use crate::meta::{Access, Copier, each};
use crate::raw::{Core, HasResource, Listed};
use crate::time::Time;

/// How many of a system's resources are copied.
const COPIES: usize = 4;

/// Room for one resource.
#[repr(align(16))]
struct Room(#[expect(dead_code)] MaybeUninit<[u8; 128]>);

/// For a resource that fits, and has nothing in it that changes behind a shared reference.
pub(super) const fn copier<S: HasResource<R>, R: Listed>() -> Option<Copier> {
    #[inline(always)]
    unsafe fn copy<S: HasResource<R>, R: Listed>(core: *mut u8, to: *mut u8) {
        // SAFETY: the promise of `fill`, which passes a room that fits an `R`.
        unsafe { to.cast::<R>().copy_from_nonoverlapping(listed::<S, R>(core.cast()), 1) }
    }

    let fits = size_of::<R>() <= size_of::<Room>() && align_of::<R>() <= align_of::<Room>();
    if R::PLAIN && fits { Some(copy::<S, R>) } else { None }
}

/// The resources that a system has copied: the index and the copier of each.
#[derive(Clone, Copy)]
pub struct Copied([Option<(usize, Copier)>; COPIES]);

impl Copied {
    /// It leaves out those in a `ParamSet`, which another member may write.
    pub const fn of(access: &Access) -> Self {
        let mut copied = Self([None; COPIES]);
        copied.gather(access, &mut 0);
        copied
    }

    const fn gather(&mut self, access: &Access, len: &mut usize) {
        match access {
            Access::Resource { member, copier: Some(copier), .. } if *len < COPIES => {
                self.0[*len] = Some((member.index(), *copier));
                *len += 1;
            }
            Access::All(parameters) => {
                each!(parameter in parameters => self.gather(parameter, len));
            }
            _ => {}
        }
    }
}

pub struct Copies {
    pub time: Time,
    copied: Copied,
    rooms: [MaybeUninit<Room>; COPIES],
}

impl Copies {
    /// Makes the copies in place, so that the rooms are never moved.
    ///
    /// # Safety
    ///
    /// `copied` is of a system that may now borrow from this core's world, of its own schema. The
    /// copies last no longer than that borrow.
    #[inline(always)]
    pub unsafe fn fill(place: &mut MaybeUninit<Self>, copied: Copied, core: *mut Core) -> &Self {
        let this = place.as_mut_ptr();
        // SAFETY: the caller's promise, and the time is written only between stages. The rooms
        // need no values.
        let this = unsafe {
            (&raw mut (*this).time).write((*core).state.timeline.time);
            (&raw mut (*this).copied).write(copied);
            &mut *this
        };
        macro_rules! fill {
            ($($nth:literal)*) => {$(
                if let Some((_, copier)) = copied.0[$nth] {
                    // SAFETY: the caller's promise.
                    unsafe { copier(core.cast(), this.rooms[$nth].as_mut_ptr().cast()) };
                }
            )*};
        }
        fill!(0 1 2 3);
        this
    }

    /// The copy of the resource `R`, if there is one.
    #[inline(always)]
    pub fn get<S: HasResource<R>, R: Listed>(&self) -> Option<*const R> {
        macro_rules! find {
            ($($nth:literal)*) => {$(
                if matches!(self.copied.0[$nth], Some((index, _)) if index == const { S::MEMBER.index() }) {
                    return Some(self.rooms[$nth].as_ptr().cast());
                }
            )*};
        }
        if const { copier::<S, R>().is_some() } {
            find!(0 1 2 3);
        }
        None
    }
}
