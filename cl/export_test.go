package cl

// HasInfoField reports whether DeviceInfo has a field for a query.
func HasInfoField(param uint32) bool { return len(deviceFields()[param]) > 0 }

// SetMemoryLimit makes the context's devices seem to have so many bytes.
func SetMemoryLimit(c *Context, bytes int) { c.core.budget.limit = int64(bytes) }

// StagingBytes returns the size of the context's staging memory.
func StagingBytes(c *Context) (bounce, blocks int) {
	s := &c.core.staging
	s.bounces.mu.Lock()
	defer s.bounces.mu.Unlock()
	s.blocks.mu.Lock()
	defer s.blocks.mu.Unlock()
	return len(s.bounces.all) * s.bounces.size, len(s.blocks.all) * s.blocks.size
}

// MaxStagingBytes is the most that those can come to.
const MaxStagingBytes = maxBounces*bounceSize + maxBlocks*blockSize + ballastSize

// PinBlocks gives a discrete device's context n blocks, and no more, so that short transfers are staged.
func PinBlocks(c *Context, n int) {
	if p, d := &c.core.staging.blocks, c.core.devices[0]; d.isDiscrete() {
		p.limit = n
		putSlots(p.take(nil, n, d, true))
	}
}
