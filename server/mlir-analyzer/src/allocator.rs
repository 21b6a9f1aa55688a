//! mimalloc is fastest for the many small blocks, but would keep each passing copy of a big message resident.

use std::alloc::{GlobalAlloc, Layout, System};

use libmimalloc_sys::{mi_free, mi_malloc, mi_malloc_aligned};

const BIG: usize = 1 << 20;

struct BySize;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

/// glibc would otherwise raise its threshold once a big block is freed, and keep the later ones.
pub fn return_big_blocks_at_once() {
    // SAFETY: this sets a number, under the allocator's own lock.
    #[cfg(all(unix, target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, BIG as libc::c_int);
    }
}

// SAFETY: the size in a block's layout decides both which allocator gives it and which takes it back.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match (layout.size(), layout.align()) {
            (BIG.., _) => unsafe { System.alloc(layout) },
            // Each block is aligned to a word, and asking for that takes a slow path.
            (size, align) if align <= size_of::<usize>() => unsafe { mi_malloc(size).cast() },
            (size, align) => unsafe { mi_malloc_aligned(size, align).cast() },
        }
    }

    /// The system moves the pages of a big block, and does not copy them.
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if layout.size().min(size) >= BIG {
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
                self.dealloc(block, layout);
            }
            moved
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { if layout.size() < BIG { mi_free(block.cast()) } else { System.dealloc(block, layout) } }
    }
}
