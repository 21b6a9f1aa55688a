//! mimalloc is fastest for the many small blocks, but would keep each passing copy of a big message resident.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const BIG: usize = 1 << 20;

struct BySize;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

// SAFETY: the size in a block's layout decides both which allocator gives it and which takes it back.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if layout.size() < BIG { MiMalloc.alloc(layout) } else { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { if layout.size() < BIG { MiMalloc.dealloc(block, layout) } else { System.dealloc(block, layout) } }
    }
}
