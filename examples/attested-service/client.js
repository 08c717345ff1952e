// It sends no name and no secret: the service asks the kernel who it is.
import { connect } from 'node:net';
import { join } from 'node:path';

connect(join(process.argv[2] ?? '.', 'service.sock')).pipe(process.stdout);
