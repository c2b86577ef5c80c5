//! What a running system's parameters are fetched from.

use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr;

use super::resource::{Listed, Resource, ResourceCell};
use super::schema::{HasResource, Schema};
use super::staging::StagingSlots;
use super::world::{Core, World};
use crate::meta::{Access, Copier, CopyToken, each};
use crate::progress::{PassOver, Report, WorldPhase};
use crate::time::{Allowance, Time};

/// A world that several running systems share. Each may reach only what it declares.
///
/// The pointer is valid for a whole `World`, which is borrowed mutably for `'w`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct WorldCell<'w>(*mut Core, PhantomData<&'w mut Core>);

impl<'w> WorldCell<'w> {
    #[inline(always)]
    pub(super) fn new<S: Schema>(world: &'w mut World<S>) -> Self {
        Self(ptr::from_mut(world).cast(), PhantomData)
    }

    /// # Safety
    ///
    /// Nothing borrows the world or its core mutably while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn core(self) -> &'w Core {
        // SAFETY: the pointer is valid for `'w`, and the caller rules out a mutable borrow.
        unsafe { &*self.0 }
    }

    /// # Safety
    ///
    /// Nothing else reaches the core while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn core_mut(self) -> &'w mut Core {
        // SAFETY: the pointer is valid for `'w`, and the caller rules out any other borrow.
        unsafe { &mut *self.0 }
    }

    /// # Safety
    ///
    /// The world's schema is `S`, and nothing else reaches the world while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn world_mut<S: Schema>(self) -> &'w mut World<S> {
        // SAFETY: `new` took the pointer from a whole world, which starts with its core.
        unsafe { &mut *self.0.cast() }
    }

    /// # Safety
    ///
    /// The world's schema is `S`, and nothing writes the world while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn world<S: Schema>(self) -> &'w World<S> {
        // SAFETY: `new` took the pointer from a whole world, which starts with its core.
        unsafe { &*self.0.cast() }
    }

    /// # Safety
    ///
    /// The world's schema is `S`, and nothing borrows the whole world mutably while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn cell<S: HasResource<R>, R: Resource>(self) -> &'w ResourceCell<R> {
        // SAFETY: a world of `S` has these resources, and each is behind its own `UnsafeCell`.
        S::cell(unsafe { &*Core::resources(self.0) })
    }

    /// The contents of a resource's cell, not borrowed.
    ///
    /// # Safety
    ///
    /// The world's schema is `S`, and nothing borrows the whole world mutably.
    #[inline(always)]
    pub(super) unsafe fn resource_cell<S: HasResource<R>, R: Resource>(self) -> *mut Option<R> {
        // SAFETY: the schema is `S`, and the borrow of the cell ends here.
        unsafe { self.cell::<S, R>() }.get()
    }

    /// The value of a resource that always exists, not borrowed.
    ///
    /// # Safety
    ///
    /// As for [`resource_cell`](Self::resource_cell), and nothing is writing the resource.
    #[inline(always)]
    pub(super) unsafe fn resource<S: HasResource<R>, R: Listed>(self) -> *mut R {
        // SAFETY: the caller rules out a writer. The result is derived from the cell's pointer
        // and not from the shared borrow, so that it can be written through.
        unsafe {
            let cell = self.resource_cell::<S, R>();
            let value: *const R = (*cell).as_ref().expect("a listed resource has a value");
            cell.with_addr(value.addr()).cast()
        }
    }
}

/// What the parameters of one call of a system are fetched from.
#[derive(Clone, Copy)]
pub struct FetchContext<'a> {
    pub(super) world: WorldCell<'a>,
    /// A command's number is `row` plus the count in `calls`, which all the parameters share.
    pub(super) row: u64,
    pub(super) calls: &'a Cell<u64>,
    pub(super) slots: StagingSlots<'a>,
    pub(super) copies: Option<Copies<'a>>,
    /// For a system whose flags ask for it.
    pub(super) site: Option<&'a CallSite>,
    /// For a system that spawns beside `&World`: how many handles it has been promised.
    pub(super) promised: Option<&'a Cell<usize>>,
    /// Whether a query may load and store the rows that it doesn't match. See `SweepBounds`.
    pub(super) whole_blocks: bool,
}

impl<'a> FetchContext<'a> {
    /// A context that stages nothing, and has no copies.
    #[inline(always)]
    pub(super) fn new(world: WorldCell<'a>, calls: &'a Cell<u64>, whole_blocks: bool) -> Self {
        Self {
            world,
            row: 0,
            calls,
            slots: StagingSlots::NONE,
            copies: None,
            site: None,
            promised: None,
            whole_blocks,
        }
    }
}

/// Which run, block and entity one call of a system is for. No thread or chunk plays a part in it.
pub struct CallSite {
    /// A hash of the system's id and of its count of runs, if the world counts those.
    pub(super) run: u64,
    /// The block's table in the upper half, and its number in the lower. It is zero for the calls of
    /// a system that isn't swept by the block.
    pub(super) block: u64,
    /// The entity's index, or [`NO_ENTITY`].
    pub(super) entity: u32,
    /// How many parameters have asked for the run's hash during this call.
    pub(super) asked: Cell<u64>,
}

/// The index that no entity has.
pub const NO_ENTITY: u32 = u32::MAX;

impl CallSite {
    #[inline(always)]
    pub(super) fn new(run: u64, block: u64, entity: u32) -> Self {
        Self { run, block, entity, asked: Cell::new(0) }
    }
}

/// A moment outside a system's calls at which its parameters have work to do.
#[derive(Clone, Copy)]
pub(super) enum Phase {
    /// The system is about to run with this budget, and may borrow what it declares.
    BeforeRun(Allowance),
    /// The system has run, and may still borrow what it declares.
    AfterRun,
    /// The system is held back, and may borrow what it declares.
    HeldBack(PassOver),
    /// No system is running, so the parameters may borrow the whole world.
    World(WorldPhase),
}

/// Takes the parameters of one system through one phase, one after another.
///
/// Invariant: the world's schema is `S`, no parameter of the system is fetched, and the holder may
/// borrow as much of the world as the phase says.
pub struct Lifecycle<'a, S> {
    pub(super) world: WorldCell<'a>,
    pub(super) phase: Phase,
    /// How many event writers have been passed, and which of them alone is to send.
    pub(super) writers: usize,
    pub(super) only_writer: Option<usize>,
    pub(super) report: &'a mut Report,
    pub(super) schema: PhantomData<fn(S) -> S>,
}

/// How many of a system's resources are copied.
const COPIES: usize = 4;

/// Space for one resource.
#[repr(align(16))]
struct CopyBuffer(#[expect(dead_code)] MaybeUninit<[u8; 128]>);

/// For a resource that fits, and has nothing in it that changes behind a shared reference.
pub(super) const fn copier<S: HasResource<R>, R: Listed>() -> Option<Copier> {
    #[inline(always)]
    fn copy<S: HasResource<R>, R: Listed>(_: CopyToken, core: *mut u8, to: *mut u8) {
        // SAFETY: only `fill` makes a token. It passes a core whose `R` it may read, and a buffer
        // that fits an `R`.
        unsafe {
            to.cast::<R>()
                .copy_from_nonoverlapping(WorldCell(core.cast(), PhantomData).resource::<S, R>(), 1)
        }
    }

    let fits =
        size_of::<R>() <= size_of::<CopyBuffer>() && align_of::<R>() <= align_of::<CopyBuffer>();
    if R::PLAIN && fits { Some(copy::<S, R>) } else { None }
}

/// The resources that a system has copied: the index and the copier of each.
#[derive(Clone, Copy)]
pub struct Copied([Option<(usize, Copier)>; COPIES]);

impl Copied {
    /// This leaves out the resources in a `ParamSet`, which another member may write.
    pub const fn of(access: &Access) -> Self {
        let mut copied = Self([None; COPIES]);
        copied.gather(access, &mut 0);
        copied
    }

    pub const fn is_empty(&self) -> bool {
        self.0[0].is_none()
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

/// Copies of the time and of small resources, on the stack of a system's loop.
///
/// LLVM won't move a load from the world out of a branch, as it can't tell that the address is
/// valid, and then won't vectorise the loop. So `if grounded { pos.y += dt.0 }` would be scalar,
/// and so would every masked block. A copy on the stack is always valid.
#[derive(Clone, Copy)]
pub struct Copies<'a> {
    /// A constant, so that finding a copy costs nothing even after a call has been lent a buffer.
    copied: &'static Copied,
    pub(super) values: &'a CopiedValues,
}

pub struct CopiedValues {
    pub(super) time: Time,
    buffers: [MaybeUninit<CopyBuffer>; COPIES],
}

impl<'a> Copies<'a> {
    /// Makes the copies in place, so that the buffers are never moved.
    ///
    /// # Safety
    ///
    /// `copied` is of a system that may now borrow from this core's world, of its own schema. The
    /// copies last no longer than that borrow.
    #[inline(always)]
    pub(super) unsafe fn fill(
        place: &'a mut MaybeUninit<CopiedValues>,
        copied: &'static Copied,
        world: WorldCell<'_>,
    ) -> Self {
        // SAFETY: no parameter is fetched yet, so nothing borrows the core mutably. The write fills
        // the one field that isn't a `MaybeUninit`.
        let values = unsafe {
            (&raw mut (*place.as_mut_ptr()).time).write(world.core().state.timeline.time);
            place.assume_init_mut()
        };
        macro_rules! fill {
            ($($nth:literal)*) => {$(
                if let Some((_, copier)) = copied.0[$nth] {
                    // SAFETY: a token has no bytes. It vouches for the world, whose resources the
                    // system declares that it reads, and for a buffer, which `copier` checked to fit.
                    let token = unsafe { core::mem::zeroed() };
                    copier(token, world.0.cast(), values.buffers[$nth].as_mut_ptr().cast());
                }
            )*};
        }
        fill!(0 1 2 3);
        Self { copied, values }
    }

    /// The copy of the resource `R`, if there is one.
    #[inline(always)]
    pub(super) fn get<S: HasResource<R>, R: Listed>(&self) -> Option<*const R> {
        macro_rules! find {
            ($($nth:literal)*) => {$(
                if matches!(self.copied.0[$nth], Some((index, _)) if index == const { S::MEMBER.index() }) {
                    return Some(self.values.buffers[$nth].as_ptr().cast());
                }
            )*};
        }
        if const { copier::<S, R>().is_some() } {
            find!(0 1 2 3);
        }
        None
    }
}
