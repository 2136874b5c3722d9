"""A second thread, for work that would hold up the control loop."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import rclpy.task
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.service import Service

from pid_thrust.ros.side_jobs import SideJob


class Worker(ThreadPoolExecutor):
    """Does one job at a time, in order. What a job raises is the failure of `side_job`."""

    def __init__(self, node: Node, side_job: SideJob | None = None) -> None:
        super().__init__(max_workers=1)
        self._node, self._group = node, MutuallyExclusiveCallbackGroup()
        self._side_job = side_job or SideJob("finish a job", node.get_logger().warning)
        self._latest: dict[object, Future[Any]] = {}

    def run(
        self,
        job: Callable[..., Any],
        *arguments: Any,
        then: Callable[[Future[Any]], Any] = Future.result,
    ) -> Future[Any]:
        """`then` is called with the finished future, on the node's own thread."""

        def finished(future: Future[Any]) -> None:
            if not future.cancelled():
                self._node.executor.create_task(self._side_job(then), future)

        future = self.submit(job, *arguments)
        future.add_done_callback(finished)
        return future

    def run_latest(self, job: Callable[..., Any], *arguments: Any) -> None:
        """`run`, in place of an earlier call of the same job that is still waiting."""
        if job in self._latest:
            self._latest[job].cancel()
        self._latest[job] = self.run(job, *arguments)

    def serve(self, service: Service) -> None:
        """Run the service's callback here. The node goes on spinning until the answer is ready."""
        blocking = service.callback

        async def callback(request: Any, response: Any) -> Any:
            done = rclpy.task.Future(executor=self._node.executor)
            self.run(blocking, request, response, then=done.set_result)
            with self._side_job:
                return (await done).result()
            return response

        self._group.add_entity(service)
        service.callback, service.callback_group = callback, self._group
